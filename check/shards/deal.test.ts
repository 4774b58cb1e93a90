import fc from 'fast-check';
import { expect, it } from 'vitest';
import { runOf, runsOf } from './deal.ts';

const range = (length: number) => Array.from({ length }, (_, index) => index);

it('deals each run to exactly one shard', () => {
  const property = fc.property(fc.integer({ min: 1, max: 40 }), fc.nat(200), (count, runs) => {
    const shards = range(count).map((index) => ({ index: index + 1, count }));
    const dealt = shards.flatMap((shard) => range(runsOf(shard, runs)).map((round) => runOf(shard, round)));
    expect(dealt.sort((a, b) => a - b)).toEqual(range(runs));
  });
  fc.assert(property, { seed: 1 });
});

it('gives a shard runs of every turn, whatever the number of shards', () => {
  for (const count of [2, 4, 8])
    expect(new Set(range(200).map((round) => runOf({ index: 1, count }, round) % 8)).size).toBe(8);
});
