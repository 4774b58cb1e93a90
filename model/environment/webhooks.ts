// Which webhooks of a scenario can go down in a run.
import { type Backends, noteStarted, workloadsBehind } from '../apiserver/admission/webhook-backends.ts';
import { ENDPOINT_SLICE_CONTROLLER } from '../controllers/endpoints/endpoint-slices.ts';
import { Annotation } from '../objects/annotations.ts';
import type { ReplicaSet } from '../objects/apps.ts';
import { podTemplateOf } from '../objects/kinds.ts';
import { memoize } from '../objects/memo.ts';
import type { ApiObject } from '../objects/meta.ts';
import { serviceKeyOf, webhooksOf } from '../objects/webhook.ts';
import { allObjects } from './scenario.ts';
import type { Config, World } from './world.ts';

function canServe(workload: ApiObject): boolean {
  const run = podTemplateOf(workload)?.metadata?.annotations?.[Annotation.run];
  return (workload as ReplicaSet).spec.replicas !== 0 && run !== 'never-ready';
}

const backendsOf = memoize(({ scenario }: Config): Backends => {
  const objects = allObjects(scenario);
  const backends: Backends = new Map();
  for (const key of objects.flatMap(webhooksOf).map(serviceKeyOf)) {
    const workloads = workloadsBehind(key, objects);
    // With no pod to wait for, it is down from the start.
    if (key && workloads.length > 0) backends.set(key, workloads.some(canServe) ? 'starting' : 'started');
  }
  return backends;
});

/** Once the input is applied. Without the controller that lists their pods, every webhook stays up. */
export function watchBackends(world: World): void {
  if (!world.workQueues.has(ENDPOINT_SLICE_CONTROLLER)) return;
  for (const [key, stage] of backendsOf(world.config)) world.backends.set(key, stage);
  noteStarted(world.store, world.backends);
}
