import { idOf } from '../../model/objects/kinds.ts';
import { isTerminating, uidOf } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { isHeadless } from '../../model/objects/service.ts';
import { SECOND } from '../../model/objects/time.ts';
import { nodesStayUp } from '../assumptions.ts';
import type { Judge, Property, Verdict } from '../property.ts';
import { inPodSpec } from '../site.ts';
import { describeId } from '../wording.ts';
import { blamed, bringsService, topWorkloadOf, selectingServices, serves } from './serving.ts';

const ID = 'stops-gracefully';
/** How long proxies, ingress controllers and load balancers may go on routing to an endpoint that is no longer ready. */
const PROXY_LAG = 5 * SECOND;

/** By UID, the pods that were deleted while they served. */
type Leaving = Map<string, Readonly<{ at: number; service: string; object: string }>>;

function judgeStop(pod: Pod, { world, state, exercised }: Judge<Leaving>): Verdict {
  const leaving = state.get(uidOf(pod));
  state.delete(uidOf(pod));
  if (!leaving || !selectingServices(world).some((each) => idOf(each) === leaving.service)) return undefined;
  exercised();
  const lasted = world.now - leaving.at;
  if (lasted >= PROXY_LAG) return undefined;
  const seconds = PROXY_LAG / SECOND;
  const isCutOff = (pod.spec.terminationGracePeriodSeconds ?? Infinity) < seconds;
  return {
    cause: isCutOff ? 'short-grace' : 'stops-early',
    message: `${describeId(idOf(pod))} stopped serving ${lasted === 0 ? 'as soon as' : `${lasted / SECOND} s after`} it was deleted, while proxies may send it the requests of ${describeId(leaving.service)} for ${seconds} s.`,
    remedy: isCutOff
      ? `Raise terminationGracePeriodSeconds above ${seconds}, and let a preStop hook sleep for ${seconds} s or more.`
      : undefined,
    site: isCutOff ? inPodSpec('terminationGracePeriodSeconds') : inPodSpec('containers', 0, 'lifecycle', 'preStop'),
    object: leaving.object,
    involved: [idOf(pod), leaving.service],
  };
}

export const stopsGracefully: Property<Leaving> = {
  id: ID,
  summary: 'No pod that is deleted stops serving while proxies, which lag by up to 5 s, still route to it.',
  explanation:
    "A pod's deletion reaches its kubelet and the proxies at the same time, and nothing orders the two. Unless it says " +
    'otherwise, a container may exit as soon as it gets SIGTERM. Headless Services have no proxy, and are not judged.',
  remedy:
    'Add a preStop hook that sleeps for 5 s or more. If the program itself serves on after SIGTERM, say for how long with kubeweave/stop-seconds.',
  offByDefault: true,
  applies: bringsService,
  assumes: [nodesStayUp],
  state: () => new Map(),
  on: {
    write({ change: { kind, previous, next } }, { world, state }) {
      if (kind !== 'Pod' || !previous || isTerminating(previous) || (next && !isTerminating(next))) return undefined;
      const pod = previous as Pod;
      const service = selectingServices(world).find((each) => !isHeadless(each) && serves(world, each, pod));
      if (service)
        state.set(uidOf(pod), {
          at: world.now,
          service: idOf(service),
          object: blamed(service, topWorkloadOf(world, pod), ID),
        });
      return undefined;
    },
    'pod-serving'({ pod, on, cause }, judge) {
      if (on) return undefined;
      if (cause === 'deleted' || cause === 'removed') return judgeStop(pod, judge);
      judge.state.delete(uidOf(pod));
      return undefined;
    },
  },
};
