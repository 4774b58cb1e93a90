import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatFieldSelector, formatLabelSelector, parseFieldSelector, parseLabelSelector } from './selector-syntax.ts';
import { matchesSelector } from './selectors.ts';

test.each([
  ['', true],
  ['app=web', true],
  ['app == web , tier!=db', true],
  ['app=web,app=db', false],
  ['app in (db, web),!canary', true],
  ['app notin (web)', false],
  ['absent!=x,example.com/size>2,example.com/size<4', true],
  ['empty=', true],
  ['constructor', false],
])('the label selector "%s" matches: %s', (text, matches) => {
  const labels = { app: 'web', empty: '', 'example.com/size': '3' };
  expect(matchesSelector(parseLabelSelector(text) as object, labels)).toBe(matches);
});

test.each(['app=web,', 'a b', 'a in b', 'a in (b', '=x', 'a=b=c', '!a=b', 'a>x', '-a', 'A/b=c', `a=${'x'.repeat(64)}`])(
  'the label selector "%s" is refused',
  (text) => expect(parseLabelSelector(text)).toBeTypeOf('string'),
);

test('a field selector reads both signs and escapes', () => {
  expect(parseFieldSelector('spec.nodeName==,status.phase!=a\\,b')).toEqual([
    { field: 'spec.nodeName', operator: '=', value: '' },
    { field: 'status.phase', operator: '!=', value: 'a,b' },
  ]);
  for (const text of ['phase', 'a=b=c', 'a=b\\', 'a in (b)']) expect(parseFieldSelector(text)).toBeTypeOf('string');
});

const pieces = [
  'app',
  'a.b/c',
  'web',
  '7',
  '__proto__',
  ',',
  ',',
  '=',
  '=',
  '!=',
  '!',
  '>',
  ' in (',
  ' notin (',
  ')',
  ' ',
  '\\',
  '\n',
  'é',
];
const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((parts) => parts.join(''));

test.each([
  ['label', parseLabelSelector, formatLabelSelector],
  ['field', parseFieldSelector, formatFieldSelector],
])(
  'any text is a %s selector that survives formatting, or is refused with a reason',
  (_name, parse: any, format: any) => {
    let read = 0;
    const law = fc.property(texts, (text) => {
      const parsed = parse(text);
      if (typeof parsed === 'string') return void expect(parsed).toMatch(/write|whole number/);
      if (format(parsed) !== '') read++;
      expect(format(parse(format(parsed)))).toBe(format(parsed));
    });
    fc.assert(law, { seed: 1, numRuns: 3000 });
    expect(read).toBeGreaterThan(50);
  },
);
