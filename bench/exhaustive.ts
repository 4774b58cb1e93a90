// `npm run bench:exhaustive [-- PART... ID...]`. The parts: `sound` compares the reduced searches with the unreduced
// one and with the sampler, `finish` times two nodes, two replicas and one fault, and `shortest` compares shrunk traces with shortest ones.
import { isDeepStrictEqual } from 'node:util';
import { checkLoaded } from '../api/check.ts';
import { collectGarbage, heapUse } from '../api/memory.ts';
import { Census } from '../explorer/exhaustive/census.ts';
import { Coupled } from '../explorer/exhaustive/decoupled/coupled.ts';
import { DecoupledSearch } from '../explorer/exhaustive/decoupled/search.ts';
import { shorten } from '../explorer/exhaustive/shortest.ts';
import { DEFAULT_JUMPS, defaultCreates } from '../explorer/exhaustive/widen.ts';
import type { ScenarioOptions } from '../manifests/input.ts';
import { loadScenario } from '../manifests/load.ts';
import { catalogue, loadFailure } from '../properties/catalogue.ts';
import { sight, sightApart } from '../properties/reductions.ts';
import { describeBounds } from '../report/exhaustive.ts';
import { findingKey } from '../traces/finding.ts';
import { modelLauncher } from '../traces/run.ts';
import type { Trace } from '../traces/trace.ts';

const PARTS = ['sound', 'finish', 'shortest'];
const SEEDS = 3;
const MOST_RATIO = 1.25;
/** For one search for a shortest trace, and the longest trace for which it is worth trying. */
const [SHORTEST_STEPS, LONGEST] = [25_000, 16];

/** For a plain search that the decoupled one is compared with, and for a decoupled search for a sampled failure. */
const [PLAIN_STATES, DECOUPLED_STEPS] = [60_000, 60_000];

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

/** The plain search has to finish too, which it does for about one pod. */
const APART_CASES: readonly [keyof typeof INPUTS, nodes: number, fault: string, jumps: number, bug: string][] = [
  ['a pod', 2, 'none', 2, 'assumed-pod-expiry'],
  ['a pod', 2, 'restart', 1, 'unfiltered-pod-watch'],
  ['a pod', 2, 'request-fails', 2, 'failed-bind-stays-assumed'],
  ['a pod', 1, 'reply-lost', 0, 'failed-bind-stays-assumed'],
  ['a pod', 1, 'watch-break', 1, 'replace-loses-delete'],
  ['a pod', 1, 'pod-crash', 1, 'kubelet-ignores-status-drift'],
  ['a pod', 1, 'force-delete', 1, 'release-on-deletion-timestamp'],
  ['a pod', 1, 'pod-delete', 1, 'release-on-deletion-timestamp'],
  ['two pods', 1, 'none', 1, 'assumed-pod-expiry'],
  ['a ReplicaSet', 1, 'none', 1, 'assumed-pod-expiry'],
];

async function soundApart(): Promise<void> {
  table('input', 'nodes', 'fault', 'defect', 'failures', 'ends', 'moments', 'decoupled states', 'plain', 'equal');
  for (const [input, nodes, fault, jumps, bug] of APART_CASES) {
    for (const bugs of [[], [bug]]) {
      const options = { nodes, maxFaults: 1, faults: [fault], bugs, ...SMALL };
      const { scenario } = loadScenario([{ objects: INPUTS[input] }], options);
      const [apart, plain] = await sightApart(scenario, { jumps, creates: 3 }, PLAIN_STATES);
      const equal = apart.complete && plain.complete && isDeepStrictEqual(apart.verdicts, plain.verdicts);
      const { failures, ends, moments } = apart.verdicts;
      const figures = [failures.length, ends.length, moments.length, apart.states, plain.states];
      row(input, nodes, fault, bugs[0] ?? 'none', ...figures, equal ? 'yes' : plain.complete ? 'NO' : 'unfinished');
      if (!equal) process.exitCode = 1;
    }
  }
}

/** In the scenario of each shrunk trace that the decoupled search accepts, with as many faults and of the same kinds. */
async function findsSampled(): Promise<void> {
  table('sampled failure', 'faults', 'decoupled search', 'states');
  for (const failure of catalogue.filter(({ id }) => ids.length === 0 || ids.includes(id))) {
    const [trace] = (await checkLoaded(loadFailure(failure, { seed: 1, failFast: true, workers: 1 }))).traces;
    if (!trace) continue;
    const verbs = trace.actions.map(({ verb }) => verb);
    const kinds = verbs.filter((verb) => trace.scenario.faults.includes(verb));
    const start = modelLauncher()(trace.scenario);
    const jumps = verbs.filter((verb) => verb === 'advance').length;
    const bounds = { faults: kinds.length, kinds, delays: Infinity, jumps, creates: await defaultCreates(start) };
    const census = new Census();
    const isFound = (): boolean => census.failures.has(findingKey(trace.finding));
    const stop = (): boolean => isFound() || census.steps > DECOUPLED_STEPS;
    try {
      const isWhole = await new DecoupledSearch(start, await start(), bounds, census, { stop }).run();
      const result = isFound() ? 'finds it' : isWhole ? 'MISSES IT' : 'unfinished';
      row(`\`${failure.id}\``, kinds.join(', ') || 'none', result, census.states);
      if (isWhole && !isFound()) process.exitCode = 1;
    } catch (thrown) {
      if (!(thrown instanceof Coupled)) throw thrown;
    }
  }
}

/** With no faults named, the default ones. */
const FINISHING: readonly [kind: string, delays: number | 'all', faults?: string[]][] = [
  ...['restart', 'request-fails', 'pod-crash', 'watch-break', 'reply-lost'].map((fault): [string, 'all', string[]] => [
    'ReplicaSet',
    'all',
    [fault],
  ]),
  ['Deployment', 0],
  ['ReplicaSet', 1],
  ['Deployment', 1],
];

async function finish(): Promise<void> {
  table('two replicas on two nodes', 'bounds', 'verdict', 'states', 'steps', 'CPU seconds', 'most heap, MB');
  for (const [kind, maxDelays, faults] of FINISHING) {
    if (ids.length > 0 && !ids.some((id) => id === kind || id === String(maxDelays) || faults?.includes(id))) continue;
    const options = { nodes: 2, maxFaults: 1, maxDelays, faults, exhaustive: true };
    collectGarbage();
    const before = process.cpuUsage();
    let heap = 0;
    const onProgress = (): void => void (heap = Math.max(heap, heapUse().used));
    const result = await checkLoaded(loadScenario([{ objects: [workload(kind, 2)] }], options), { onProgress });
    const seconds = Math.round(process.cpuUsage(before).user / 1e6);
    const within = describeBounds(1, maxDelays === 'all' ? Infinity : maxDelays, faults);
    row(kind, within, result.verdict, result.exhaustive?.states, result.steps, seconds, Math.round(heap / 2 ** 20));
    if (result.verdict !== 'pass') process.exitCode = 1;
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

if (wants('sound')) for (const compare of [sound, soundApart, findsSampled]) await compare();
if (wants('shortest')) await shortest();
if (wants('finish')) await finish();
