// `npm run bench:catalogue [-- ID...]`: how surely and how fast `check --fail-fast` finds each known failure on one
// core, start-up and shrinking included. With `--input FILE`, on that input in place of each one's own scenario.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { type KnownFailure, knownFailures } from '../catalogue/catalogue.ts';
import { timeEmptyNode, timeNode } from './command.ts';
import { median, report } from './measure.ts';

const LIMIT_MS = 10_000;
const { values, positionals: only } = parseArgs({
  options: {
    input: { type: 'string' },
    seeds: { type: 'string', default: '20' },
    core: { type: 'string', default: '0' },
  },
  allowPositionals: true,
});
const seeds = Number(values.seeds);
const out = mkdtempSync(join(tmpdir(), 'kubeweave-'));

interface Find {
  readonly runs: number;
  readonly length: number;
  readonly milliseconds: number;
  /** Of its time to that of `node -e 0`, just before it. */
  readonly ratio: number;
}

function find({ input, bugs, breaks }: KnownFailure, seed: number): Find[] {
  const empty = timeEmptyNode({ core: values.core });
  const { milliseconds, status, stdout } = timeNode(
    [
      ...['bin/kubeweave.js', 'check', values.input ?? input, ...bugs.flatMap((bug) => ['--bug', bug])],
      ...['--property', breaks, '--fail-fast', '--time', `${LIMIT_MS}ms`, '--seed', String(seed)],
      ...['--workers', '1', '--format', 'json', '--out', out],
    ],
    { core: values.core, timeout: LIMIT_MS },
  );
  if (status !== 1) return [];
  const { runs, violations } = JSON.parse(stdout) as { runs: number; violations: { length: number }[] };
  return [{ runs, length: violations[0]?.length ?? NaN, milliseconds, ratio: milliseconds / empty }];
}

const rows: { failure: KnownFailure; found: number; ratio: number }[] = [];
console.log('| failure | found | median runs | most runs | median ms | / `node -e 0` | median steps | most steps |');
console.log(`|${' --- |'.repeat(8)}`);
for (const failure of knownFailures.filter(({ id }) => only.length === 0 || only.includes(id))) {
  const finds = Array.from({ length: seeds }, (_, index) => find(failure, index + 1)).flat();
  const middle = (field: keyof Find): number => median(finds.map((each) => each[field]));
  const most = (field: keyof Find): number => Math.max(0, ...finds.map((each) => each[field]));
  const cells = [middle('runs'), most('runs'), middle('milliseconds').toFixed(0), middle('ratio').toFixed(1)];
  console.log(`| \`${failure.id}\` | ${[finds.length, ...cells, middle('length'), most('length')].join(' | ')} |`);
  rows.push({ failure, found: finds.length, ratio: finds.length > 0 ? middle('ratio') : Infinity });
}
rmSync(out, { recursive: true });

const enough = Math.floor(0.95 * seeds);
const tuned = rows.filter(({ failure }) => !failure.afterTuning);
const fewest = Math.min(...tuned.map(({ found }) => found));
if (tuned.length > 0) report(`seeds of ${seeds} that find the rarest within 10 s`, fewest, { atLeast: enough }, '');
// Many of the false invariants fail in the first run, so the reported races also get a median of their own.
const reported = tuned.filter(({ failure }) => failure.report);
for (const [what, some] of Object.entries({ failure: tuned, 'reported race': reported })) {
  if (some.length === 0) continue;
  report(`the median ${what} / node -e 0`, median(some.map(({ ratio }) => ratio)), { atMost: 10 }, `of ${some.length}`);
}
// These have no target: one would invite tuning against them.
const later = rows.filter(({ failure }) => failure.afterTuning);
if (later.length > 0) {
  const on = (least: number): number => later.filter(({ found }) => found >= Math.max(1, least)).length;
  console.log(
    `Of ${later.length} defects written after tuning, ${on(enough)} are found on at least ${enough} of ${seeds} seeds, and ${on(1)} on any.`,
  );
}
