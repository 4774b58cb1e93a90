import { workloadIdOf } from '../../model/apiserver/ownership.ts';
import { inFocus } from '../../model/environment/focus.ts';
import { gracePeriodOf } from '../../model/kubelet/termination.ts';
import { hookLength } from '../../model/objects/hooks.ts';
import { idOf, podTemplateOf } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { formatDuration, SECOND } from '../../model/objects/time.ts';
import { inContainer } from '../diagnosis/containers.ts';
import type { Property } from '../property.ts';
import { describeId } from '../wording.ts';
import { brings } from '../workloads/survey.ts';

function hasKnownHook(object: ApiObject): boolean {
  const { containers = [], initContainers = [] } = podTemplateOf(object)?.spec ?? {};
  return [...initContainers, ...containers].some(({ lifecycle }) => hookLength(lifecycle?.preStop) !== undefined);
}

export const prestopFinishes: Property = {
  id: 'prestop-finishes',
  summary: 'No preStop hook of known length is cut off by the grace period.',
  explanation:
    'Judged when a kubelet stops a pod that was deleted. The length is known of a sleep action, and of a command ' +
    'that sleeps for a fixed time, with no loop or condition. A hook that is cut off leaves the container 2 s after ' +
    'SIGTERM. An eviction under pressure and a forced delete wait for no hook, and are not judged.',
  remedy: 'Make terminationGracePeriodSeconds longer than the hook and the shutdown after it.',
  applies: ({ objects, operations }) => brings({ objects, operations }, hasKnownHook),
  on: {
    'container-stopping'({ pod, container, cause, grace, hook }, judge) {
      const { world } = judge;
      const isForced = grace === 0 && gracePeriodOf(pod) > 0;
      if (hook === undefined || cause !== 'deleted' || isForced || !inFocus(world, pod)) return undefined;
      const object = workloadIdOf(world.store, pod);
      judge.exercised({ object });
      if (hook <= grace) return undefined;
      const seconds = Math.ceil(hook / SECOND);
      return {
        cause: 'hook-outlasts-grace',
        message: `The preStop hook of container ${container} in ${describeId(object)} takes ${formatDuration(hook)}, and is cut off when the grace period of ${formatDuration(grace)} ends.`,
        remedy:
          hook <= gracePeriodOf(pod)
            ? `Delete the pod with a grace period of more than ${seconds} s.`
            : `Set terminationGracePeriodSeconds to ${seconds} plus the time that the container needs after SIGTERM, or shorten the hook.`,
        site: inContainer(pod, container, 'lifecycle', 'preStop'),
        object,
        involved: [object, idOf(pod)],
      };
    },
  },
};
