import { expect, test } from 'vitest';
import { formatEdit, parseEdit, simplerEdits, specEdits } from './spec-edits.ts';

const edits = (properties: object, spec: object, required = Object.keys(spec)) =>
  specEdits({ type: 'object', properties, required } as any, spec, new Set(['tls-secret'])).map(formatEdit);

test('values stay near the present one', () => {
  const numbers = edits({ n: { type: 'integer', minimum: 1, maximum: 1000 } }, { n: 3 }).map(
    (each) => parseEdit(each)!.value,
  );
  expect(numbers).toEqual(expect.arrayContaining([4, 2, 1]));
  expect(Math.max(...(numbers as number[]))).toBeLessThanOrEqual(5);
  expect(edits({ image: { type: 'string' } }, { image: 'nginx:1.27' })).toEqual(['/spec/image="nginx:1.28"']);
});

test('optional fields come and go, and lists grow and shrink', () => {
  const properties = {
    tls: { type: 'object', properties: { mode: { enum: ['a'] } }, required: ['mode'] },
    hosts: { type: 'array' },
  };
  expect(edits(properties, { hosts: ['x'] }, [])).toEqual(
    expect.arrayContaining(['/spec/tls={"mode":"a"}', '/spec/hosts/1="x2"', '/spec/hosts/0', '/spec/hosts']),
  );
});

test('a pattern gives values that match it', () => {
  const [edit] = edits({ zone: { type: 'string', pattern: '^[a-c]-[0-9]$' } }, {});
  expect(parseEdit(edit!)!.value).toMatch(/^[a-c]-[0-9]$/);
});

test('a reference, a type and a pause are left alone', () => {
  expect(edits({}, { secret: 'tls-secret', ref: { kind: 'Secret' }, paused: false })).toEqual([]);
});

test('an edit shrinks', () => {
  expect(simplerEdits({ path: '/spec/n', value: 5 })[0]).toEqual({ path: '/spec/n', value: 0 });
});
