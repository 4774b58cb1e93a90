// `npm run bench:exhaustive [-- PART... ID...]`. The parts: `sound` compares the reduced searches with the unreduced
// one and with the sampler, `finish` times two nodes, two replicas and one fault, and `shortest` compares shrunk traces with shortest ones.
import { isDeepStrictEqual } from 'node:util';
import { checkLoaded } from '../check/check.ts';
import { collectGarbage, heapUse } from '../check/memory.ts';
import { Census } from '../explorer/exhaustive/census.ts';
import { Coupled } from '../explorer/exhaustive/decoupled/coupled.ts';
import { DecoupledSearch } from '../explorer/exhaustive/decoupled/search.ts';
import { shorten } from '../explorer/exhaustive/shortest.ts';
import { DEFAULT_JUMPS, defaultCreates } from '../explorer/exhaustive/widen.ts';
import type { ScenarioOptions } from '../manifests/input.ts';
import { loadScenario } from '../manifests/load.ts';
import { catalogue, loadFailure } from '../catalogue/catalogue.ts';
import { type Sight, sight, sightApart } from '../catalogue/reductions.ts';
import { describeBounds } from '../report/exhaustive.ts';
import { findingKey } from '../run/finding.ts';
import { modelLauncher } from '../run/run.ts';
import type { Trace } from '../traces/trace.ts';

const PARTS = ['sound', 'finish', 'shortest'];
const SEEDS = 20;
const MOST_RATIO = 1.25;
/** For one search for a shortest trace, and the longest trace for which it is worth trying. */
const SHORTEST_STEPS = 25_000;
const LONGEST = 16;

/** For a plain search that the decoupled one is compared with, and for a decoupled search for a sampled failure. */
const PLAIN_STATES = 60_000;
const DECOUPLED_STEPS = 60_000;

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
  'a Deployment': [workload('Deployment', 1)],
  'a Deployment of two': [workload('Deployment', 2)],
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
      const reduced = await sight(scenario, bounds, undefined, 15_000);
      const plain = await sight(scenario, bounds, without, 15_000);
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

type ApartCase = [keyof typeof INPUTS, nodes: number, fault: string, jumps: number, delays: number, bug?: string];

/** Over all orders the plain search finishes only for about one pod. What it sees under a bound must be a part. */
const APART_CASES: readonly ApartCase[] = [
  ['a pod', 2, 'none', 2, Infinity, 'assumed-pod-expiry'],
  ['a pod', 2, 'restart', 1, Infinity],
  ['a pod', 2, 'request-fails', 2, Infinity, 'failed-bind-stays-assumed'],
  ['a pod', 1, 'reply-lost', 0, Infinity],
  ['a pod', 1, 'watch-break', 1, Infinity, 'replace-loses-delete'],
  ['a pod', 1, 'pod-crash', 1, Infinity, 'kubelet-ignores-status-drift'],
  ['a pod', 1, 'force-delete', 1, Infinity],
  ['a pod', 1, 'pod-delete', 1, Infinity, 'release-on-deletion-timestamp'],
  ['two pods', 1, 'none', 1, Infinity, 'assumed-pod-expiry'],
  ['a ReplicaSet', 1, 'none', 1, Infinity],
  ['a Deployment', 1, 'none', 0, 2],
  ['two replicas', 2, 'none', 2, 2],
  ['two replicas', 2, 'restart', 2, 1],
  ['two replicas', 2, 'pod-crash', 2, 1],
  ['two replicas', 2, 'request-fails', 2, 1],
  ['two replicas', 2, 'watch-break', 2, 1],
];

function isPart(part: Sight['verdicts'], whole: Sight['verdicts']): boolean {
  return (['failures', 'ends', 'moments'] as const).every((list) =>
    part[list].every((each) => whole[list].includes(each)),
  );
}

async function soundApart(): Promise<void> {
  table('input', 'nodes', 'plain bounds', 'defect', 'failures', 'ends', 'moments', 'states', 'plain', 'agree');
  for (const [input, nodes, fault, jumps, delays, bug] of APART_CASES) {
    for (const bugs of bug ? [[], [bug]] : [[]]) {
      const faults = fault === 'none' ? 0 : 1;
      const size = input === 'two pods' ? SMALL : {};
      const options = { nodes, maxFaults: faults, faults: [fault], bugs, ...size };
      const { scenario } = loadScenario([{ objects: INPUTS[input] }], options);
      const [apart, plain] = await sightApart(scenario, { delays, jumps, creates: 3 }, PLAIN_STATES);
      const isComplete = apart.complete && plain.complete;
      const agree = isComplete && (delays === Infinity ? isDeepStrictEqual : isPart)(plain.verdicts, apart.verdicts);
      const { failures, ends, moments } = apart.verdicts;
      const figures = [failures.length, ends.length, moments.length, apart.states, plain.states];
      const within = describeBounds(faults, delays, [fault]);
      row(input, nodes, within, bugs[0] ?? 'none', ...figures, agree ? 'yes' : isComplete ? 'NO' : 'unfinished');
      if (!agree) process.exitCode = 1;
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

const everyOrder = (...faults: string[]): ScenarioOptions => ({ maxDelays: 'all', faults });

/** On two nodes, with one fault of the default kinds unless they say otherwise. */
const FINISHING: readonly [keyof typeof INPUTS, ScenarioOptions][] = [
  ['two replicas', everyOrder('restart')],
  ['two replicas', everyOrder('pod-crash')],
  ['two replicas', everyOrder('request-fails')],
  ['two replicas', everyOrder('watch-break')],
  ['two replicas', everyOrder('restart', 'pod-crash', 'request-fails', 'watch-break', 'reapply', 'rollout')],
  ['a ReplicaSet', everyOrder('pod-delete')],
  ['two pods', everyOrder('pod-delete')],
  ['a Deployment of two', { ...everyOrder('none'), maxFaults: 0, maxJumps: 0 }],
  ['a Deployment of two', { ...everyOrder('restart'), maxJumps: 0 }],
  ['a Deployment of two', { maxDelays: 0 }],
  ['a Deployment of two', { maxDelays: 1 }],
];

async function finish(): Promise<void> {
  table('input', 'covered', 'jumps', 'verdict', 'states', 'steps', 'CPU seconds', 'most heap, MB');
  for (const [input, more] of FINISHING) {
    const options = { nodes: 2, maxFaults: 1, exhaustive: true, ...more };
    collectGarbage();
    const before = process.cpuUsage();
    let heap = 0;
    const onProgress = (): void => void (heap = Math.max(heap, heapUse().used));
    const loaded = loadScenario([{ objects: INPUTS[input] }], options);
    const { verdict, steps, exhaustive } = await checkLoaded(loaded, { onProgress });
    const { user, system } = process.cpuUsage(before);
    const { faults = 0, delays = 0, jumps } = exhaustive?.bounds ?? {};
    const within = describeBounds(faults, delays, more.faults && loaded.scenario.faults);
    const cost = [Math.round((user + system) / 1e6), Math.round(heap / 2 ** 20)];
    row(input, within, jumps, verdict, exhaustive?.states, steps, ...cost);
    if (verdict !== 'pass') process.exitCode = 1;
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
      if (trace?.finding.kind === 'safety') traces.push(trace);
      if (seed >= 3 && traces.every(({ finding }) => finding.length > LONGEST)) break;
    }
    const lengths = traces.map(({ finding }) => finding.length);
    const [worst] = traces.toSorted((a, b) => b.finding.length - a.finding.length);
    if (!worst) continue;
    const known = Math.min(...lengths) <= LONGEST ? await leastFor(worst) : undefined;
    const ratio = known?.proven ? worst.finding.length / known.least : undefined;
    const least = known ? `${known.proven ? '' : 'at least '}${known.least}` : 'not tried';
    row(
      `\`${failure.id}\``,
      [...new Set([Math.min(...lengths), worst.finding.length])].join(' to '),
      least,
      known ? `${known.proven ? '' : 'at most '}${(worst.finding.length / known.least).toFixed(2)}` : '',
    );
    if (ratio !== undefined && ratio > MOST_RATIO) process.exitCode = 1;
  }
}

if (wants('sound')) for (const compare of [sound, soundApart, findsSampled]) await compare();
if (wants('shortest')) await shortest();
if (wants('finish')) await finish();
