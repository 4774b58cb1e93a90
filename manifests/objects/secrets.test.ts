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

test('a bootstrap token keeps its id, expiry and use, and nothing else', () => {
  const facts = { 'token-id': 'abcdef', expiration: '2030-01-01T00:00:00Z', 'usage-bootstrap-signing': 'true' };
  const kept = token({ ...facts, 'token-secret': 'private', description: 'private' });
  expect(kept).not.toHaveProperty('stringData');
  expect(readable(kept)).toEqual({ ...facts, 'token-secret': 'withheld' });
});

test('a credential in the wrong field of a bootstrap token is not kept either', () => {
  const misplaced = token({
    'token-id': 'abcdef.private',
    expiration: 'private',
    'usage-bootstrap-signing': 'private',
  });
  expect(readable(misplaced)).toEqual({ expiration: '1970-01-01T00:00:00Z' });
});
