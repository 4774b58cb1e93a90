import fc from 'fast-check';
import { expect, it } from 'vitest';
import { amountOf, formatAmount, parseQuantity } from './quantity.ts';

it.each([
  ['cpu', ['500m', '0.5', '.5', 0.5, '+0.500', '5e-1', '500000u', '500000000n'], 500],
  ['cpu', ['2', '2.', 2, '2000m', '2E0'], 2000],
  ['cpu', ['0.1m', '1n', 1e-7], 1],
  ['memory', ['1.5Gi', '1536Mi', '1572864Ki', 1610612736], 1610612736],
  ['memory', ['129M', '129e6', '129E6', '0.129G', '129000k', '129000000000m'], 129e6],
  ['memory', ['1E', '1e18', '1000P'], 1e18],
])('reads every spelling of %s %j alike', (resource, spellings, amount) => {
  expect(spellings.map((spelling) => amountOf(resource, spelling))).toEqual(spellings.map(() => amount));
});

it.each(['', 'Mi', '1K', '1ki', '1MB', '1 Gi', '1,5', '1e', '1e1.5', '1Gi1', '--1', '0x10', 'NaN', Infinity])(
  'refuses %j',
  (text) => expect(parseQuantity(text)).toBeUndefined(),
);

it('reads back what it writes', () => {
  const amount = fc.tuple(fc.nat(4096), fc.constantFrom(1, 1000, 2 ** 10, 2 ** 20, 2 ** 40)).map(([a, b]) => a * b);
  const property = fc.property(fc.constantFrom('cpu', 'memory', 'pods'), amount, (resource, value) => {
    expect(amountOf(resource, formatAmount(resource, value))).toBe(value);
  });
  fc.assert(property, { seed: 1 });
});

it('reads or refuses any text, and rounds away from zero', () => {
  const text = fc.string({ unit: fc.constantFrom(...'00112959+-.eEimKMGnk '), maxLength: 6 });
  const property = fc.property(text, (quantity) => {
    const [units, milli] = [parseQuantity(quantity), parseQuantity(quantity, 3)];
    if (milli === undefined) return units === undefined;
    return units === (milli + (milli < 0n ? -999n : 999n)) / 1000n;
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
