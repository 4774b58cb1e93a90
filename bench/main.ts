// `npm run bench [-- SECTION...]`. Each line is a ratio beside its target. `million` runs only when it is named.
import { cpus } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { loadScenario } from '../manifests/load.ts';
import { listObjects } from '../model/apiserver/store.ts';
import { modelLauncher } from '../run/run.ts';
import { runSimulation } from '../run/simulate.ts';
import { timeInTurns, timeNode } from './command.ts';
import { median, probe, report, type Speed, speedometer } from './measure.ts';
import { deployments, growth } from './growth.ts';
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

async function rest(): Promise<void> {
  const steps = async (duration: string): Promise<number> => {
    const run = await modelLauncher()(
      loadScenario([{ objects: deployments(5) }], { steps: [{ do: `wait ${duration}` }] }).scenario,
    )();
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
for (const [name, section] of Object.entries({ step, growth, rest, workers, memory, hidden, million, real })) {
  if (positionals.length === 0 ? section !== million : positionals.includes(name)) await section();
}
