// `npm run bench:kivi [-- k1 k5] [--sizes 3,10]`: Kivi's cases, each timed as a whole command against `node -e 0`.
// With `--work`, nothing is timed: it counts the steps and replays of the search and of the shrinking.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { sampler } from '../explorer/sampling/sampler.ts';
import { shrink } from '../explorer/shrinking/shrink.ts';
import { Tally } from '../explorer/sampling/tally.ts';
import { loadScenario } from '../manifests/load.ts';
import { filesOf, type KiviCase, kiviCases } from '../catalogue/kivi/cases.ts';
import { type Launcher, modelLauncher } from '../run/run.ts';
import { type Conditions, timeEmptyNode, timeNode } from './command.ts';
import { median, report } from './measure.ts';

const REPEATS = 5;
const MOST_SHOWN = 25;
const BIN = fileURLToPath(new URL('../../bin/kubeweave.js', import.meta.url));

/** The low end of what Kivi took, in times `node -e 0`: 20 at 3 nodes and 35 at 50, and a line between them. */
const kiviRatio = (size: number): number => 20 + (15 * (Math.min(size, 50) - 3)) / 47;

/** Medians, in milliseconds. */
function againstNode(command: readonly string[], conditions: Conditions): { ours: number; base: number; text: string } {
  const rounds = Array.from({ length: REPEATS }, () => ({
    base: timeEmptyNode(conditions),
    ...timeNode(command, conditions),
  }));
  const middle = (field: 'base' | 'milliseconds'): number => median(rounds.map((round) => round[field]));
  return { ours: middle('milliseconds'), base: middle('base'), text: rounds[0]?.stdout ?? '' };
}

function time({ id, breaks }: KiviCase, size: number, folder: string): void {
  const command = [BIN, 'check', join(folder, 'bad.yaml'), '--fail-fast', '--out', join(folder, 'out')];
  // Kivi's ratios fit a Node that starts as the shell starts it, not a bare one. catalogue/kivi/README.md has the evidence.
  const { ours, base } = againstNode(command, { env: process.env });
  const bare = againstNode(command, {});
  const { text } = bare;
  const what = `${id}, ${size} nodes`;
  if (!text.includes(`✗ ${breaks} `))
    return report(`${what}: breaks ${breaks}`, 0, { atLeast: 1 }, text.split('\n')[0] ?? '');
  const target = Number((kiviRatio(size) / 2).toFixed(1));
  const times = `${ours.toFixed(0)} ms / ${base.toFixed(0)} ms`;
  const detail = `${times}; ${(bare.ours / bare.base).toFixed(1)} with an empty environment`;
  report(`${what}: times node -e 0`, ours / base, { atMost: target }, detail);
  // A line that sums up a stretch counts as a step.
  const shown = text.match(/^[ │✗]+\d+(-\d+)? {2}/gm)?.length ?? Infinity;
  report(`${what}: steps shown`, shown, { atMost: MOST_SHOWN }, '');
}

async function countWork({ id }: KiviCase, size: number, folder: string): Promise<void> {
  const { scenario } = loadScenario([join(folder, 'bad.yaml')]);
  const work = { runs: 0, steps: 0 };
  const launcher: Launcher = (candidate) => {
    const start = modelLauncher()(candidate);
    return () => start((_world, action) => (action ? work.steps++ : work.runs++));
  };
  const sample = sampler(launcher, scenario, 1);
  const tally = new Tally({ failFast: true });
  while (tally.spent < 1) tally.add(await sample(tally.runs));
  const search = { ...work };
  const [failure] = tally.failures.values();
  const shrunk = failure && (await shrink(launcher, { scenario, ...failure })).finding;
  const outcome = shrunk ? `${shrunk.property} ${shrunk.cause}, ${shrunk.length} steps` : 'not found';
  console.log(
    `| ${[id, size, search.runs, search.steps, work.runs - search.runs, work.steps - search.steps, outcome].join(' | ')} |`,
  );
}

const { values, positionals: only } = parseArgs({
  options: { sizes: { type: 'string', default: '3,10,20,50' }, work: { type: 'boolean' } },
  allowPositionals: true,
});
const sizes = values.sizes.split(',').map(Number);
const chosen = kiviCases.filter(({ id }) => only.length === 0 || only.some((prefix) => id.startsWith(prefix)));
if (chosen.length === 0 || !sizes.every((size) => Number.isInteger(size) && size >= 3))
  throw new RangeError('name cases from k1 to k8, and sizes of 3 nodes or more');

if (values.work)
  console.log(`| case | nodes | runs | steps | replays | steps replayed | result |\n${'|---'.repeat(7)}|`);
const root = mkdtempSync(join(tmpdir(), 'kubeweave-kivi-'));
try {
  for (const kiviCase of chosen) {
    for (const size of sizes) {
      const folder = join(root, `${kiviCase.id}-${size}`);
      mkdirSync(folder);
      for (const [name, text] of Object.entries(filesOf(kiviCase, size))) writeFileSync(join(folder, name), text);
      await (values.work ? countWork : time)(kiviCase, size, folder);
    }
  }
} finally {
  rmSync(root, { recursive: true });
}
