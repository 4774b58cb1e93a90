// `npm run bench [-- SECTION...]`. docs/evidence.md explains each line. `million` runs only when it is named.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { loadScenario } from '../manifests/load.ts';
import { listObjects } from '../model/apiserver/store.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import { modelLauncher } from '../run/run.ts';
import { runSimulation } from '../run/simulate.ts';
import { timeInTurns, timeNode } from './command.ts';
import { median, probe, report, type Speed, speedometer } from './measure.ts';
import { hidden } from './hidden.ts';
import { real } from './real.ts';

const { values, positionals } = parseArgs({
  options: { manifests: { type: 'string' } },
  allowPositionals: true,
});

/** The public manifests are not part of the project. Without them, its own example stands in. */
function input(name: string): string {
  return values.manifests === undefined ? 'examples/shop.yaml' : join(values.manifests, name);
}
const guestbook = input('guestbook-all-in-one.yaml');
const boutique = input('online-boutique.yaml');

const ROUNDS = 7;
const WARM_UP_MS = 3000;

function cloneMicroseconds(value: unknown): number {
  const began = performance.now();
  for (let count = 0; count < 10_000; count++) structuredClone(value);
  return (performance.now() - began) / 10;
}

async function step(): Promise<void> {
  const { scenario } = loadScenario([guestbook]);
  const run = await modelLauncher()(scenario)();
  await runSimulation(run);
  const frontend = listObjects(run.world.store, 'Pod').find((pod) => pod.metadata.name.startsWith('frontend'));
  const pod: unknown = JSON.parse(JSON.stringify(frontend));
  const measure = speedometer(scenario);
  await measure(WARM_UP_MS);
  const rounds: (Speed & { clone: number })[] = [];
  while (rounds.length < ROUNDS) rounds.push({ ...(await measure(500)), clone: cloneMicroseconds(pod) });
  const of = (field: keyof (typeof rounds)[number]): number => median(rounds.map((round) => round[field]));
  report(
    `a step / structuredClone of a pod (${basename(guestbook)})`,
    median(rounds.map((round) => round.microsecondsPerStep / round.clone)),
    { atMost: 1 },
    `${of('microsecondsPerStep').toFixed(1)} µs / ${of('clone').toFixed(1)} µs; ${of('runsPerSecond').toFixed(0)} runs/s`,
  );
}

/** Deployments of ten replicas, one for each node. */
function cluster(nodes: number, more: object = {}): Scenario {
  const objects = Array.from({ length: nodes }, (_, index) => {
    const labels = { app: `app-${index}` };
    const containers = [{ name: 'main', image: 'app:1', resources: { requests: { cpu: '100m', memory: '64Mi' } } }];
    const spec = {
      replicas: 10,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers } },
    };
    return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: labels.app }, spec };
  });
  return loadScenario([{ objects }], { nodes, nodeSize: 'cpu=4,memory=16Gi', ...more }).scenario;
}

const sized = (nodes: number): string => `${nodes} nodes, ${(10 * nodes).toLocaleString('en')} pods`;

/** Tenfold. A large cluster's run is long, so it has fewer `rounds`. */
async function growthFrom(nodes: number, rounds: number): Promise<void> {
  const small = speedometer(cluster(nodes));
  const large = speedometer(cluster(10 * nodes));
  await small(WARM_UP_MS / 2);
  await large(WARM_UP_MS / 2);
  const pairs: [number, number][] = [];
  while (pairs.length < rounds)
    pairs.push([(await large(1000)).microsecondsPerStep, (await small(80 * nodes)).microsecondsPerStep]);
  const detail = [0, 1].map((side) => `${median(pairs.map((pair) => pair[side] ?? NaN)).toFixed(1)} µs`).join(' / ');
  report(`a step at ${sized(10 * nodes)} / at a tenth`, median(pairs.map(([a, b]) => a / b)), { atMost: 3 }, detail);
}

const growth = (): Promise<void> => growthFrom(5, ROUNDS);

async function large(): Promise<void> {
  await growthFrom(50, 5);
  const folder = mkdtempSync(join(tmpdir(), 'kubeweave-'));
  const [tenth = NaN, whole = NaN] = [50, 500].map((nodes) => {
    const file = join(folder, 'cluster.json');
    writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: cluster(nodes).objects }));
    return probe(file, 3, 1).peakMiB;
  });
  rmSync(folder, { recursive: true });
  const detail = `${whole.toFixed(0)} MiB / ${tenth.toFixed(0)} MiB`;
  report(`peak memory at ${sized(500)} / at a tenth`, whole / tenth, { atMost: 12 }, detail);
}

async function rest(): Promise<void> {
  const steps = async (duration: string): Promise<number> => {
    const run = await modelLauncher()(cluster(5, { steps: [{ do: `wait ${duration}` }] }))();
    await runSimulation(run);
    return run.history.length;
  };
  const day = await steps('24h');
  const minute = await steps('1m');
  report('steps in a day at rest / in a minute', day / minute, { atMost: 1 }, `${day} / ${minute} steps`);
}

async function workers(): Promise<void> {
  const command = (runs: number, threads: number): string[] =>
    ['bin/kubeweave.js', 'check', guestbook].concat('--runs', String(runs), '--workers', String(threads));
  const seconds = (runs: number, threads: number): number => {
    const { milliseconds, status } = timeNode(command(runs, threads));
    return status === 0 ? milliseconds / 1000 : NaN;
  };
  // Each thread warms up for itself, so a short check gains less. With these turns, both end at about the same time.
  const [one = NaN, two = NaN] = await timeInTurns([
    { args: command(24_000, 1), turnMs: 3200 },
    { args: command(24_000, 2), turnMs: 2000 },
  ]);
  report(
    'speed of two workers / of one',
    one / two,
    { atLeast: 1.6 },
    `${one.toFixed(1)} s / ${two.toFixed(1)} s for 24,000 runs`,
  );
  const quick = Array.from({ length: ROUNDS }, () => seconds(10, 2) / seconds(10, 1));
  report('a quick check with two workers / with one', median(quick), { atMost: 1.1 }, '10 runs');
}

function flatHeap(file: string, runs: number): void {
  const { heapMiB } = probe(file, runs, 1, true);
  const [early = NaN, late = NaN] = [heapMiB[1], heapMiB.at(-1)];
  const what = `heap after ${runs.toLocaleString('en')} runs / after a fifth (${basename(file)})`;
  report(what, late / early, { atMost: 1.2 }, `${late.toFixed(0)} MiB / ${early.toFixed(0)} MiB`);
}

const million = (): void => flatHeap('catalogue/scenarios/bugs/tombstone-ignored.yaml', 1_000_000);

function memory(): void {
  flatHeap(boutique, 3000);
  const one = probe(boutique, 1500, 1).peakMiB;
  const two = probe(boutique, 1500, 2).peakMiB;
  report(
    'peak memory a worker / 300 MiB',
    Math.max(one, two / 2) / 300,
    { atMost: 1 },
    `${one.toFixed(0)} MiB for one, ${two.toFixed(0)} MiB for two`,
  );
}

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`);
for (const [name, section] of Object.entries({ step, growth, large, rest, workers, memory, hidden, million, real })) {
  if (positionals.length === 0 ? section !== million : positionals.includes(name)) await section();
}
