// A rolling update on the model against the same one on a booted control plane with its client rate limits lifted.
import { Rig } from '../conformance/conform/rig.ts';
import { LiveCluster } from '../conformance/live-cluster.ts';
import { InputError } from '../manifests/input-error.ts';
import { loadScenario } from '../manifests/load.ts';
import { getObject, listObjects } from '../model/apiserver/store.ts';
import { assemble, createWorld } from '../model/assembly.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import type { World } from '../model/environment/world.ts';
import { apply, fairAction, operationAction } from '../model/transitions.ts';
import { median, report } from './measure.ts';

const REPLICAS = 10;
const UPDATES = 7;
const MODEL_RUNS = 200;
const TIMEOUT = 120_000;

function updates(): Scenario {
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'main', image: 'app:0' }] } };
  const spec = { replicas: REPLICAS, selector: { matchLabels: labels }, template };
  const objects = [{ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec }];
  const steps = Array.from({ length: UPDATES }, (_, index) => ({ do: `set image deploy/web main=app:${index + 1}` }));
  return loadScenario([{ objects }], { nodes: 3, steps }).scenario;
}

function isRolledOut({ store, operationsBegun }: World): boolean {
  const pods = listObjects(store, 'Pod');
  const status = getObject(store, 'Deployment', 'default/web')?.status;
  const isNew = pods.every(({ spec }) => spec.containers[0]?.image === `app:${operationsBegun}`);
  return isNew && pods.length === REPLICAS && status?.replicas === REPLICAS && status.availableReplicas === REPLICAS;
}

function onTheModel(scenario: Scenario): number[] {
  const world = createWorld(assemble(scenario));
  const times: number[] = [];
  for (let action = fairAction(world, 0); action; action = operationAction(world)) {
    const began = performance.now();
    for (let next: typeof action | undefined = action; next; next = fairAction(world, 0)) apply(world, next);
    if (world.operationsBegun > 0) times.push(performance.now() - began);
    if (!isRolledOut(world)) throw new Error('the model did not finish its rolling update');
  }
  return times;
}

async function onRealBinaries(rig: Rig, scenario: Scenario): Promise<number[]> {
  const live = new LiveCluster(rig.plane, scenario, rig.blocking);
  const rolledOut = (): Promise<void> =>
    live.until('the rolling update', TIMEOUT, () => {
      live.work();
      return isRolledOut(live.world);
    });
  const times: number[] = [];
  try {
    await live.boot();
    live.applyWorkloads();
    await rolledOut();
    while (times.length < UPDATES) {
      const began = performance.now();
      live.beginOperation();
      await rolledOut();
      times.push(performance.now() - began);
    }
    return times;
  } finally {
    await live.close();
  }
}

export async function real(): Promise<void> {
  const what = 'a rolling update on real binaries / on the model';
  const scenario = updates();
  let theirs: number;
  try {
    theirs = median(await Rig.with(scenario, (rig) => onRealBinaries(rig, scenario)));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return console.log(`skipped ${what}: ${error.message}`);
  }
  // The first half warms the compiler up.
  const runs = Array.from({ length: MODEL_RUNS }, () => onTheModel(scenario));
  const ours = median(runs.slice(MODEL_RUNS / 2).flat());
  report(
    what,
    theirs / ours,
    { atLeast: 100 },
    `${theirs.toFixed(0)} ms / ${ours.toFixed(2)} ms, ${REPLICAS} replicas`,
  );
}
