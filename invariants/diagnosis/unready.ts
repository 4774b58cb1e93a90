// Says why a workload at rest lacks ready pods: a stable cause, a clause for the message, and what to change.
import { lineageOf } from '../../model/apiserver/ownership.ts';
import { getObject } from '../../model/apiserver/store.ts';
import { CONTROLLER_MANAGER } from '../../model/controllers/manager.ts';
import type { World } from '../../model/environment/world.ts';
import { Annotation } from '../../model/objects/annotations.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { isTerminating } from '../../model/objects/meta.ts';
import { isNodeReady } from '../../model/objects/node.ts';
import { isActive, isReady, isTerminal, type Pod } from '../../model/objects/pod.ts';
import { whyContainerFails } from './containers.ts';
import { whyRefused } from './refusals.ts';
import { inPodSpec, type Site } from '../site.ts';
import { unmetExpectations } from './unmet-expectations.ts';
import { whyUnschedulable } from './unschedulable.ts';
import { whyWebhookBlocks } from './webhook-outage.ts';
import { describeId } from '../wording.ts';
import type { History } from '../workloads/history.ts';
import type { Diagnosis } from '../workloads/rules.ts';
import type { WorkloadState } from '../workloads/survey.ts';
import { whyNoVolumes } from './storage.ts';

/** With a controller of the user's, that one is taken to stand in for it. */
export function isSwitchedOff({ workQueues, config }: World, controller: string): boolean {
  return !workQueues.has(controller) && config.scenario.controller === undefined;
}

function about(pod: Pod, cause: string, predicate: string, remedy?: string, site?: Site): Diagnosis {
  const { nodeName } = pod.spec;
  const involved = nodeName ? [idOf(pod), `Node/${nodeName}`] : [idOf(pod)];
  return { cause, message: `${describeId(idOf(pod))} ${predicate}`, remedy, site, involved };
}

/** How the pod's node is away, if it is. */
function absence(world: World, { spec: { nodeName = '' } }: Pod): string | undefined {
  const node = getObject(world.store, 'Node', nodeName);
  if (!node) return `${nodeName}, which does not exist`;
  if (world.machines.get(nodeName)?.poweredOn === false) return `${nodeName}, which is powered off`;
  return isNodeReady(node) ? undefined : `${nodeName}, which is not ready`;
}

function unschedulable(world: World, pod: Pod): Diagnosis {
  const { cause, message, remedy, site } = whyUnschedulable(world, pod);
  return about(pod, `unschedulable-${cause}`, `cannot be scheduled (${message.replace(/\.$/, '')})`, remedy, site);
}

/** Why an active pod is not ready. */
export function whyNotReady(world: World, pod: Pod): Diagnosis {
  if (!pod.spec.nodeName) return unschedulable(world, pod);
  const away = absence(world, pod);
  if (away) {
    const remedy =
      'Bring the node back or delete it, or let the pod tolerate an unreachable node for a limited time only.';
    return about(pod, 'node-away', `is on ${away}`, remedy, inPodSpec('tolerations'));
  }
  const volumes = whyNoVolumes(world, pod);
  if (volumes) return volumes;
  // The loader annotates a dump's pods as their status shows them.
  const isDumped = lineageOf(world.store, pod).some(
    ({ metadata }) => metadata.annotations?.[Annotation.failingTemplate],
  );
  const dumped = isDumped
    ? 'Its pods fail so in the dump, and are taken to until their template changes. Mend that first.'
    : undefined;
  const fault = whyContainerFails(world, pod);
  if (fault) return about(pod, fault.cause, fault.predicate, dumped ?? fault.remedy, fault.site);
  const containers = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
  const waiting = containers.find(({ state }) => state?.waiting?.reason)?.state?.waiting?.reason;
  const phase = `${pod.status?.phase ?? 'Pending'}${waiting ? ` (${waiting})` : ''}`;
  return about(pod, 'not-ready', `stays ${phase} on ${pod.spec.nodeName} and is not ready`, dumped);
}

export function whyTerminating(world: World, pod: Pod): Diagnosis {
  const away = isTerminal(pod) || !pod.spec.nodeName ? undefined : absence(world, pod);
  if (away) {
    const remedy = 'Bring the node back, delete it, or taint it node.kubernetes.io/out-of-service.';
    return about(pod, 'stuck-terminating', `stays Terminating on ${away}`, remedy);
  }
  const finalizers = pod.metadata.finalizers?.join(', ');
  if (!finalizers) return about(pod, 'stuck-terminating', 'stays Terminating');
  const remedy = 'Run the controller that removes the finalizer, or take it out of the template.';
  return about(pod, 'stuck-terminating', `stays Terminating, held by ${finalizers}`, remedy);
}

export function diagnose(
  world: World,
  { workload, rules, pods, rollout }: WorkloadState,
  { refusals }: History,
): Diagnosis {
  const needed = workload.kind === 'Deployment' ? [rules.controller, 'replicaset-controller'] : [rules.controller];
  const off = needed.find((controller) => isSwitchedOff(world, controller));
  if (off)
    return { cause: 'controller-off', message: `${off} is not running`, remedy: `Switch ${off} on.`, involved: [] };
  const special = whyWebhookBlocks(world, workload, pods) ?? rules.diagnose?.(workload, pods, world);
  if (special) return special;

  const unready = (pod: Pod): boolean => isActive(pod) && !isReady(pod);
  const stuck = rollout?.updated.find(unready) ?? pods.find(unready);
  if (stuck) return whyNotReady(world, stuck);

  const refusal = refusals.get(idOf(workload));
  if (refusal) return whyRefused(world, workload, refusal);
  // A ReplicaSet replaces a terminating pod at once. Recreate, and the kinds that own pods by name or node, wait for it.
  const waits = workload.kind === 'Deployment' ? rollout && !rollout.bounds : Boolean(rules.rollout);
  const terminating = waits ? pods.find(isTerminating) : undefined;
  if (terminating) return whyTerminating(world, terminating);

  const message = 'no event or timer is left that would make its controller act';
  const awaited = unmetExpectations(world, workload);
  if (!awaited) return { cause: 'not-woken', message, involved: [] };
  return {
    cause: 'not-woken',
    message: `${message}, and it ${awaited}`,
    remedy: 'Restart the controller manager. A controller must give up such a wait after a time.',
    involved: [],
    witness: CONTROLLER_MANAGER,
  };
}
