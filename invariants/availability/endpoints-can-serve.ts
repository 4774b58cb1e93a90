import { workloadOf } from '../../model/apiserver/ownership.ts';
import type { World } from '../../model/environment/world.ts';
import { idOf, podTemplateOf } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import type { PodTemplate } from '../../model/objects/pod.ts';
import type { Judge, Property, Violation } from '../property.ts';
import { inPodMetadata } from '../site.ts';
import { describeId } from '../wording.ts';
import {
  backendsOf,
  blamed,
  bringsService,
  declaresPortOf,
  hasPortFor,
  isJobPod,
  keeperOf,
  selectingServices,
  selects,
} from './serving.ts';

const ID = 'endpoints-can-serve';

export const hasReadinessProbe = ({ spec }: PodTemplate): boolean =>
  spec.containers.some((each) => 'readinessProbe' in each);

/** A task's pod that has a probe, or that declares the Service's port, may well be meant to serve. */
function judgeTask(
  world: World,
  task: ApiObject,
  pod: PodTemplate,
  when: string,
  involved: readonly string[],
): Violation[] {
  if (hasReadinessProbe(pod)) return [];
  return selectingServices(world).flatMap((service) => {
    if (!selects(service, pod, task.metadata.namespace) || !hasPortFor(service, pod) || declaresPortOf(service, pod))
      return [];
    const [backend] = backendsOf(world, service);
    if (!backend) return [];
    const name = describeId(idOf(service));
    const workload = describeId(idOf(keeperOf(world, backend)));
    return {
      cause: 'task-selected',
      message: `${name} is for ${workload}, but also selects the pod of ${describeId(idOf(task))}, which is a ready endpoint ${when} and answers no request.`,
      remedy: `Give the pod labels that the selector of ${name} does not match, or add a label to that selector which only ${workload} has.`,
      site: inPodMetadata(task, 'labels'),
      object: blamed(service, task, ID),
      involved: [idOf(service), ...involved],
    };
  });
}

/** The hooks of an upgrade are judged even if no step runs them: every later upgrade will. */
function judgeIdleHooks({ world, exercised }: Judge<unknown>): Violation[] {
  if (selectingServices(world).some((service) => backendsOf(world, service).length > 0)) exercised();
  return (world.config.scenario.idleHooks ?? []).flatMap((hook) => {
    const template = podTemplateOf(hook);
    return template ? judgeTask(world, hook, template, 'while that hook runs', []) : [];
  });
}

export const endpointsCanServe: Property = {
  id: ID,
  summary: 'No ready endpoint is a pod that cannot serve.',
  explanation:
    "That is a Job's pod which a workload's Service selects too, unless it has a readiness probe or declares the " +
    "Service's port. Helm's upgrade hooks are judged even when no step runs them.",
  remedy: 'Let a Service select only the pods that answer on its ports, and give those a readiness probe.',
  applies: bringsService,
  on: {
    'pod-started'({ pod }, { world }) {
      if (!isJobPod(pod)) return undefined;
      const owner = workloadOf(world.store, pod);
      return judgeTask(world, owner, pod, 'while it runs', [idOf(pod)]);
    },
  },
  atRest: judgeIdleHooks,
};
