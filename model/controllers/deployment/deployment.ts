// Rolls a Deployment from one template to the next by scaling ReplicaSets.
// Upstream: pkg/controller/deployment/deployment_controller.go.
// Leaves out Events and the rollback annotation of extensions/v1beta1.
import type { Context } from '../../client/context.ts';
import { type Controller, enqueueSelf, type Handlers, type Reconcile, watch } from '../../client/controller.ts';
import { Retry, type Sync } from '../../client/sync.ts';
import type { Deployment, ReplicaSet } from '../../objects/apps.ts';
import { isTerminating, keyOf, uidOf } from '../../objects/meta.ts';
import { isTerminal, type Pod } from '../../objects/pod.ts';
import type { ControllerDefinition } from '../definition.ts';
import { claim, claimable } from '../shared/claim.ts';
import { dependentHandlers } from '../shared/handlers.ts';
import { cachedControllerOf, selects } from '../shared/owners.ts';
import { isNamespaceTerminating } from '../shared/pod-control.ts';
import type { DeploymentPolicies } from './policies.ts';
import { pruneHistory, syncRevision } from './revisions.ts';
import { beginRollout, type Memory, type Rollout } from './rollout.ts';
import { resize, wasResized } from './scaling.ts';
import { isComplete, pauseCondition, scheduleDeadline, syncStatus, writeProgress } from './status.ts';
import { podsOfSets, recreate, rollingUpdate } from './strategies.ts';

const NAME = 'deployment-controller';
/** After this many retries a Deployment waits for its next event. */
const MAX_RETRIES = 15;

function recreatingOwner(context: Context<Memory>, pod: Pod): Deployment | undefined {
  const set = cachedControllerOf(context, 'ReplicaSet', pod);
  const deployment = set && cachedControllerOf(context, 'Deployment', set);
  return deployment?.spec.strategy.type === 'Recreate' ? deployment : undefined;
}

// Only the removal of the very last pod queues a Recreate. One that ends but stays, or an Evicted pod that was
// left lying around, stalls the rollout until the progress deadline.
const podHandlers: Handlers<Pod, Memory> = {
  update(_previous, pod, context) {
    if (context.memory.polling.size === 0 || !isTerminal(pod)) return;
    const deployment = recreatingOwner(context, pod);
    if (deployment && context.memory.polling.has(keyOf(deployment))) context.enqueueObject(deployment);
  },
  delete(pod, context) {
    const deployment = recreatingOwner(context, pod);
    if (!deployment) return;
    const sets = context.list('ReplicaSet', { owner: uidOf(deployment) });
    if (context.memory.polling.has(keyOf(deployment)) || podsOfSets(context, deployment, sets).length === 0) {
      context.enqueueObject(deployment);
    }
  },
};

/** Returns whether the sync was free to advance the rollout. */
function* reconcile(rollout: Rollout): Reconcile<boolean> {
  const { paused, strategy } = rollout.deployment.spec;
  const deleting = isTerminating(rollout.deployment);
  const pause = deleting ? undefined : pauseCondition(rollout.deployment);
  if (pause) yield* writeProgress(rollout, pause);
  if (rollout.newSet) yield* syncRevision(rollout, rollout.newSet);

  const advancing = !deleting && !paused && !wasResized(rollout);
  if (advancing) {
    const idle = yield* strategy.type === 'Recreate' ? recreate(rollout) : rollingUpdate(rollout);
    if (idle && isComplete(rollout.deployment, rollout.deployment.status)) yield* pruneHistory(rollout);
  } else if (!deleting) {
    yield* resize(rollout);
    if (paused) yield* pruneHistory(rollout);
  }
  yield* syncStatus(rollout, advancing);
  return advancing;
}

function retryOrGiveUp(sync: Sync<Memory>, key: string, retry: Retry): void {
  const again = sync.use(({ memory: { failures } }) => {
    const count = (failures.get(key) ?? 0) + 1;
    const hopeless = count > MAX_RETRIES || (retry.failure !== undefined && isNamespaceTerminating(retry.failure));
    if (hopeless) failures.delete(key);
    else failures.set(key, count);
    return !hopeless;
  });
  if (again) throw retry;
}

function createController(policies: DeploymentPolicies): Controller<Memory> {
  return {
    name: NAME,
    memory: () => ({ failures: new Map(), polling: new Set() }),
    watches: [
      watch<'Deployment', Memory>('Deployment', enqueueSelf),
      watch('ReplicaSet', dependentHandlers<'Deployment', ReplicaSet, Memory>('Deployment')),
      watch('Pod', podHandlers),
    ],
    *sync(key, sync) {
      const view = sync.use((context) => {
        const deployment = context.get('Deployment', key);
        if (deployment) return { deployment, candidates: claimable(context, 'ReplicaSet', deployment) };
        context.memory.failures.delete(key);
        context.memory.polling.delete(key);
        return context.cancelTimer(key);
      });
      if (!view) return;
      const { deployment, candidates } = view;
      try {
        const sets = yield* claim(deployment, candidates, (set) => selects(deployment, set));
        const rollout = beginRollout(sync, policies, deployment, sets);
        const advancing = yield* reconcile(rollout);
        sync.use((context) => {
          context.memory.failures.delete(key);
          context.memory.polling.delete(key);
          if (advancing) scheduleDeadline(context, key, rollout);
          else if (deployment.spec.paused) context.cancelTimer(key);
        });
      } catch (thrown) {
        if (!(thrown instanceof Retry)) throw thrown;
        retryOrGiveUp(sync, key, thrown);
      }
    },
  };
}

export const deploymentController: ControllerDefinition<{ readonly deployment: DeploymentPolicies }> = {
  name: NAME,
  summary: 'Rolls each Deployment out through ReplicaSets, by RollingUpdate or Recreate, and keeps its revisions.',
  omits: 'Events and the rollback annotation of extensions/v1beta1. ' + 'Template hashes differ from the real ones.',
  needs: ['Deployment'],
  makes: ['ReplicaSet'],
  create: (policies) => createController(policies.deployment),
};
