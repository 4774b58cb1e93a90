// `npm run bench:exhaustive [-- PART... ID...]`. The parts: `sound` compares the reduced search with the unreduced one,
// `finish` times two nodes, two replicas and one fault, and `shortest` compares shrunk traces with shortest ones.
import { isDeepStrictEqual } from 'node:util';
import { checkLoaded } from '../api/check.ts';
import { shorten } from '../explorer/exhaustive/shortest.ts';
import { DEFAULT_JUMPS, defaultCreates } from '../explorer/exhaustive/widen.ts';
import type { ScenarioOptions } from '../manifests/input.ts';
import { loadScenario } from '../manifests/load.ts';
import { catalogue, loadFailure } from '../properties/catalogue.ts';
import { sight } from '../properties/reductions.ts';
import { describeBounds } from '../report/exhaustive.ts';
import { modelLauncher } from '../traces/run.ts';
import type { Trace } from '../traces/trace.ts';

const PARTS = ['sound', 'finish', 'shortest'];
const SEEDS = 3;
const MOST_RATIO = 1.25;
/** For one search for a shortest trace, and the longest trace for which it is worth trying. */
const [SHORTEST_STEPS, LONGEST] = [25_000, 16];

const words = process.argv.slice(2);
const ids = words.filter((word) => !PARTS.includes(word));
const wants = (part: string): boolean => words.includes(part) || words.length === ids.length;
const row = (...cells: unknown[]): void => console.log(`| ${cells.join(' | ')} |`);
const table = (...names: string[]): void => console.log(`\n| ${names.join(' | ')} |\n${'|---'.repeat(names.length)}|`);

const spec = { containers: [{ name: 'main', image: 'app:1', resources: { requests: { cpu: '1' } } }] };
const pod = (name: string): object => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec });

function workload(kind: string, replicas: number): object {
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec };
  const metadata = { name: 'web' };
  return { apiVersion: 'apps/v1', kind, metadata, spec: { replicas, selector: { matchLabels: labels }, template } };
}

const INPUTS = {
  'a pod': [pod('a')],
  'two pods': [pod('a'), pod('b')],
  'a ReplicaSet': [workload('ReplicaSet', 1)],
  'two replicas': [workload('ReplicaSet', 2)],
};
const DELETE = [{ do: 'delete pod/a' }];
const SMALL = { nodeSize: 'cpu=1' };

/** A search that leaves out `all` reductions walks a tree, so it gets the smaller cases. */
const CASES: readonly [keyof typeof INPUTS, delays: number, 'all' | 'merging', ScenarioOptions, bug: string][] = [
  ['a pod', 2, 'all', { faults: ['none'] }, 'assumed-pod-expiry'],
  ['a pod', 0, 'all', { nodes: 2 }, 'failed-bind-stays-assumed'],
  ['a pod', 1, 'merging', { faults: ['watch-break'], steps: DELETE }, 'replace-loses-delete'],
  ['two pods', 1, 'all', { faults: ['none'], ...SMALL }, 'assumed-pod-expiry'],
  ['a ReplicaSet', 0, 'all', {}, 'release-on-deletion-timestamp'],
  ['a pod', 1, 'all', { faults: ['pod-delete'] }, 'unfiltered-pod-watch'],
  ['two replicas', 0, 'merging', { nodes: 2 }, 'node-delete-drops-pods'],
  ['two pods', 1, 'merging', { nodes: 2, faults: ['none'], ...SMALL }, 'assumed-pod-expiry'],
  ['a pod', Infinity, 'merging', { faults: ['none'] }, 'assumed-pod-expiry'],
  ['a pod', Infinity, 'merging', { faults: ['request-fails'] }, 'failed-bind-stays-assumed'],
  ['a pod', Infinity, 'merging', { faults: ['restart'] }, 'unfiltered-pod-watch'],
];

async function sound(): Promise<void> {
  table('input', 'faults', 'bounds', 'defect', 'failures', 'ends', 'states', 'without', 'states then', 'equal');
  for (const [input, delays, without, options, bug] of CASES) {
    for (const bugs of [[], [bug]]) {
      const { scenario } = loadScenario([{ objects: INPUTS[input] }], { nodes: 1, maxFaults: 1, bugs, ...options });
      const bounds = { delays, jumps: 2, creates: 3 };
      const [reduced, plain] = [
        await sight(scenario, bounds, undefined, 15_000),
        await sight(scenario, bounds, without, 15_000),
      ];
      const equal = plain.complete && isDeepStrictEqual(reduced.verdicts, plain.verdicts);
      const { failures, ends } = reduced.verdicts;
      const within = describeBounds(Math.min(1, scenario.faults.length), delays);
      const figures = [failures.length, ends.length, reduced.states, without, plain.states];
      row(
        input,
        options.faults ?? 'default',
        within,
        bugs[0] ?? 'none',
        ...figures,
        equal ? 'yes' : plain.complete ? 'NO' : 'unfinished',
      );
      if (!equal) process.exitCode = 1;
    }
  }
}

async function finish(): Promise<void> {
  table('two replicas on two nodes', 'bounds', 'verdict', 'states', 'steps', 'CPU seconds');
  for (const [kind, maxDelays] of [
    ['Deployment', 0],
    ['ReplicaSet', 1],
    ['Deployment', 1],
  ] as const) {
    const options = { nodes: 2, maxFaults: 1, maxDelays, exhaustive: true };
    const before = process.cpuUsage();
    const result = await checkLoaded(loadScenario([{ objects: [workload(kind, 2)] }], options));
    const seconds = Math.round(process.cpuUsage(before).user / 1e6);
    row(kind, describeBounds(1, maxDelays), result.verdict, result.exhaustive?.states, result.steps, seconds);
    if (!result.exhaustive?.complete) process.exitCode = 1;
  }
}

/** In the trace's own shrunk scenario, with no more faults than it has, and of the same kinds. */
async function leastFor({ scenario, actions, finding }: Trace): Promise<{ least: number; proven: boolean }> {
  const faults = actions.map(({ verb }) => verb).filter((verb) => scenario.faults.includes(verb));
  const start = modelLauncher()({ ...scenario, faults });
  const bounds = { faults: faults.length, jumps: DEFAULT_JUMPS, creates: await defaultCreates(start) };
  const options = { stop: ({ steps }: { steps: number }) => steps > SHORTEST_STEPS };
  const { best, atLeast } = await shorten(start, { actions, finding }, bounds, options);
  return { least: atLeast, proven: atLeast === best.finding.length };
}

async function shortest(): Promise<void> {
  table('failure', `shrunk, seeds 1 to ${SEEDS}`, 'shortest', 'worst ratio');
  for (const failure of catalogue.filter(({ id }) => ids.length === 0 || ids.includes(id))) {
    const traces: Trace[] = [];
    for (let seed = 1; seed <= SEEDS; seed++) {
      const [trace] = (await checkLoaded(loadFailure(failure, { seed, failFast: true, workers: 1 }))).traces;
      if (trace?.finding.kind !== 'safety') break;
      traces.push(trace);
      if (trace.finding.length > 2 * LONGEST) break;
    }
    const lengths = traces.map(({ finding }) => finding.length);
    const [worst] = traces.toSorted((a, b) => b.finding.length - a.finding.length);
    if (!worst) continue;
    const known = Math.min(...lengths) <= LONGEST ? await leastFor(worst) : undefined;
    const ratio = known?.proven ? worst.finding.length / known.least : undefined;
    const least = known ? `${known.proven ? '' : 'at least '}${known.least}` : 'not tried';
    row(
      `\`${failure.id}\``,
      lengths.join(', '),
      least,
      known ? `${known.proven ? '' : 'at most '}${(worst.finding.length / known.least).toFixed(2)}` : '',
    );
    if (ratio !== undefined && ratio > MOST_RATIO) process.exitCode = 1;
  }
}

if (wants('sound')) await sound();
if (wants('shortest')) await shortest();
if (wants('finish')) await finish();
