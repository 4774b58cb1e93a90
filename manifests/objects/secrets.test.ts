import { expect, test } from 'vitest';
import { withoutData } from './secrets.ts';

const token = (stringData) =>
  withoutData({
    kind: 'Secret',
    type: 'bootstrap.kubernetes.io/token',
    metadata: { name: 'bootstrap-token-abcdef' },
    stringData,
  });
const readable = ({ data }: any) =>
  Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value as string)]));

test('a bootstrap token keeps its id, expiry and use, and no other value', () => {
  const facts = { 'token-id': 'abcdef', expiration: '2030-01-01T00:00:00Z', 'usage-bootstrap-signing': 'true' };
  const kept = token({ ...facts, 'token-secret': 'private', description: 'private' });
  expect(kept).not.toHaveProperty('stringData');
  expect(readable(kept)).toEqual({ ...facts, 'token-secret': 'withheld', description: 'withheld' });
});

test('a credential in the wrong field of a bootstrap token is not kept either', () => {
  const misplaced = token({
    'token-id': 'abcdef.private',
    expiration: 'private',
    'usage-bootstrap-signing': 'private',
  });
  expect(readable(misplaced)).toEqual({
    'token-id': 'withheld',
    expiration: '1970-01-01T00:00:00Z',
    'usage-bootstrap-signing': 'withheld',
  });
});

test('each value gets a placeholder that parses as it does, and that changes when it does', () => {
  const seen = new Map();
  const read = (fields) => readable(withoutData({ kind: 'Secret', metadata: { name: 'a' }, ...fields }, seen));
  const stringData = {
    password: 'hünter2',
    port: '5432',
    url: 'postgres://u:p@db/x',
    config: '{"auths":{}}',
    none: '',
  };
  const first = {
    password: 'withheld',
    port: '1',
    url: 'https://withheld.invalid',
    config: '{"withheld":1}',
    none: '',
  };
  expect(read({ stringData })).toEqual(first);
  expect(read({ data: { password: Buffer.from('hünter2').toString('base64') } })).toEqual({ password: 'withheld' });
  expect(read({ stringData: { ...stringData, password: 'other' } })).toEqual({ ...first, password: 'withheld-2' });
});
