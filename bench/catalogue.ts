// `npm run bench:catalogue [-- ID...]`: how surely `check` finds each known failure unaided, with the default faults and
// budget, and the default properties beside the one that breaks. With `--input FILE`, on that input.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { type KnownFailure, knownFailures } from '../catalogue/catalogue.ts';
import { timeNode } from './command.ts';
import { median, report } from './measure.ts';

const { values, positionals: only } = parseArgs({
  options: { input: { type: 'string' }, seeds: { type: 'string', default: '20' } },
  allowPositionals: true,
});
const seeds = Number(values.seeds);
const out = mkdtempSync(join(tmpdir(), 'kubeweave-'));

interface Violation {
  readonly property: string;
  readonly length: number;
  readonly origin: { readonly run: number };
}

function find({ input, bugs, breaks }: KnownFailure, seed: number): Violation[] {
  const flags = { property: `default,${breaks}`, faults: 'default', seed, workers: 1, format: 'json', out };
  const { status, stdout } = timeNode([
    'bin/kubeweave.js',
    'check',
    values.input ?? input,
    ...bugs.map((bug) => `--bug=${bug}`),
    ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`),
  ]);
  const violations = status === 1 ? (JSON.parse(stdout) as { violations: Violation[] }).violations : [];
  return violations.filter(({ property }) => property === breaks).slice(0, 1);
}

const enough = Math.ceil(0.95 * seeds);
console.log(`| failure | seeds of ${seeds} | median run | median steps, shrunk |\n|${' --- |'.repeat(4)}`);
const rows = knownFailures
  .filter(({ id }) => only.length === 0 || only.includes(id))
  .map((failure) => {
    const finds = Array.from({ length: seeds }, (_, index) => find(failure, index + 1)).flat();
    const cells = [
      finds.length,
      median(finds.map(({ origin }) => origin.run)),
      median(finds.map(({ length }) => length)),
    ];
    console.log(`| \`${failure.id}\` | ${cells.join(' | ')} |`);
    return { failure, isFound: finds.length >= enough };
  });
rmSync(out, { recursive: true });

const found = (some: typeof rows): number => some.filter(({ isFound }) => isFound).length;
const what = `share of failures found on ${enough} of ${seeds} seeds`;
report(what, found(rows) / rows.length, { atLeast: 0.9 }, `${found(rows)} of ${rows.length}`);
// These have no target of their own: one would invite tuning against them.
const later = rows.filter(({ failure }) => failure.afterTuning);
console.log(`Of those, ${found(later)} of the ${later.length} that were written after the search was tuned.`);
