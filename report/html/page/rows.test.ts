import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Fold } from './data.ts';
import { Rows } from './rows.ts';

const stretches = fc.array(
  fc.record({ length: fc.integer({ min: 1, max: 4 }), is: fc.constantFrom('shown', 'folded', 'open') }),
  { minLength: 1 },
);

it('gives every step one row or one fold, in order, with the lap marked before its first', () => {
  const holds = fc.property(stretches, fc.nat(), (parts, lapAt) => {
    const [folds, open, starts] = [[] as Fold[], new Set<Fold>(), [] as number[]];
    let last = 0;
    for (const { length, is } of parts) {
      const fold = { from: last + 1, to: (last += length), summary: '' };
      starts.push(is === 'shown' ? fold.to : fold.from);
      if (is !== 'shown') folds.push(fold);
      if (is === 'open') open.add(fold);
    }
    const lap = { from: starts[lapAt % starts.length]!, to: last };
    const rows = new Rows({ last, folds, lap }, open);
    const all = rows.between(0, Infinity);
    let next = 0;
    for (const row of all) {
      if (row.type === 'lap') expect(next).toBe(lap.from);
      const covered = row.type === 'step' ? 1 : row.type === 'fold' && !row.open ? row.fold.to - row.fold.from + 1 : 0;
      for (const end = next + covered; next < end; next++) expect(rows.ofStep(next)?.index).toBe(row.index);
      expect(rows.between(row.top + 1, row.top + row.height).map(({ index }) => index)).toEqual([row.index]);
    }
    expect([next, all.length, all.filter(({ type }) => type === 'lap').length]).toEqual([last + 1, rows.count, 1]);
  });
  fc.assert(holds, { seed: 1, numRuns: 40 });
});
