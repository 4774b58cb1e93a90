import { workloadIdOf } from '../../model/apiserver/ownership.ts';
import { getObject } from '../../model/apiserver/store.ts';
import { CONTROLLER_MANAGER } from '../../model/controllers/manager.ts';
import { POD_NAME_LABEL } from '../../model/controllers/statefulset/identity.ts';
import { inFocus } from '../../model/environment/focus.ts';
import { USER } from '../../model/environment/world.ts';
import { kubeletName } from '../../model/kubelet/kubelet.ts';
import { runningPods } from '../../model/kubelet/machine.ts';
import { idOf, isKind } from '../../model/objects/kinds.ts';
import { controllerOf, keyOf, uidOf } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { TaintKey } from '../../model/objects/taints.ts';
import type { Property, Violation } from '../property.ts';
import { inPodSpec } from '../site.ts';
import { describeId } from '../wording.ts';
import { brings } from './survey.ts';

interface State {
  /** By pod key, the machines on which a pod of that name has started. */
  readonly hosts: Map<string, Set<string>>;
  /** By UID, who took the pod out of the store. */
  readonly removedBy: Map<string, string>;
  /** The UIDs of the pods that PodGC meant to remove. */
  readonly collected: Set<string>;
  /** Those of them whose node had the out-of-service taint only in PodGC's cache. */
  readonly misjudged: Set<string>;
}

const UNAVOIDABLE = 'No manifest prevents this: have the program take a lock of its own.';

function hasIdentity(pod: Pod): boolean {
  return controllerOf(pod)?.kind === 'StatefulSet' || pod.metadata.labels?.[POD_NAME_LABEL] !== undefined;
}

function noteStart({ hosts }: State, pod: Pod, node: string): Set<string> {
  const nodes = (hosts.get(keyOf(pod)) ?? new Set<string>()).add(node);
  hosts.set(keyOf(pod), nodes);
  return nodes;
}

/** The name was the lock: says how it came free while the old pod could still run. */
function explain(
  old: Pod,
  fresh: Pod,
  { removedBy, collected, misjudged }: State,
): Pick<Violation, 'cause' | 'message' | 'remedy' | 'site'> {
  const actor = removedBy.get(uidOf(old));
  if (old.spec.terminationGracePeriodSeconds === 0) {
    return {
      cause: 'no-grace-period',
      message: 'with terminationGracePeriodSeconds 0, a delete frees the name without waiting for the kubelet',
      remedy: 'Set terminationGracePeriodSeconds to 1 or more.',
      site: inPodSpec('terminationGracePeriodSeconds'),
    };
  }
  // A kubelet deletes a pod only once it has stopped, so it runs now only if a list has brought it back.
  if (actor?.startsWith(kubeletName(''))) {
    return {
      cause: 'started-from-the-past',
      message: 'a restarted kubelet listed from an API server that lags, and started the pod that it had already ended',
      remedy:
        'No manifest prevents this. Take an API server that lags out of its load balancer, or fence in the program.',
    };
  }
  if (actor === USER) {
    return {
      cause: 'force-deleted',
      message: 'a forced delete freed the name without waiting for the kubelet',
      remedy: 'Use --force only once the machine is known to be off.',
    };
  }
  if (actor === 'pod-garbage-collector-controller' && !collected.has(uidOf(old)) && !removedBy.has(uidOf(fresh))) {
    return {
      cause: 'wrong-pod-collected',
      message: `${actor} force-deleted it in place of an earlier pod of that name`,
      remedy: `${UNAVOIDABLE} PodGC must send the UID as a precondition.`,
    };
  }
  if (misjudged.has(uidOf(old))) {
    return {
      cause: 'stale-out-of-service',
      message: `${actor} force-deleted it, as its cache still showed the out-of-service taint that was removed from ${old.spec.nodeName}`,
      remedy: `${UNAVOIDABLE} PodGC must read the Node again before it force-deletes.`,
    };
  }
  return {
    cause: 'removed-while-running',
    message: `${actor ?? 'a component'} freed the name without waiting for the kubelet`,
    remedy: 'Power a machine off before deleting its Node or tainting it out-of-service.',
  };
}

export const statefulSetAtMostOne: Property<State> = {
  id: 'statefulset-at-most-one',
  summary: 'No two running pods share a StatefulSet identity.',
  explanation:
    'Judged whenever a kubelet starts a pod, from what really runs on the machines and not from what the API says. ' +
    'Kubernetes keeps this promise only while pods are deleted gracefully. A forced delete, your own --force line ' +
    'included, is a claim that the pod has stopped: it passes if the machine is off, and is reported if the pod still ran.',
  remedy:
    'Delete its pods gracefully, and power a machine off before you delete its Node. If two must never run at once, have the program take a lock of its own.',
  applies: (scenario) => brings(scenario, (object) => isKind(object, 'StatefulSet')),
  state({ machines }) {
    const state: State = { hosts: new Map(), removedBy: new Map(), collected: new Set(), misjudged: new Set() };
    for (const machine of machines.values()) {
      for (const pod of runningPods(machine)) if (hasIdentity(pod)) noteStart(state, pod, machine.name);
    }
    return state;
  },
  on: {
    write({ actor, change: { kind, previous, next } }, { state }) {
      if (kind === 'Pod' && previous && !next && hasIdentity(previous as Pod))
        state.removedBy.set(uidOf(previous), actor);
      return undefined;
    },
    'pod-collected'({ pod, cause }, { state, world }) {
      if (!hasIdentity(pod)) return undefined;
      state.collected.add(uidOf(pod));
      const node = getObject(world.store, 'Node', pod.spec.nodeName);
      const tainted = node?.spec?.taints?.some(({ key }) => key === TaintKey.outOfService);
      if (cause === 'out-of-service' && !tainted) state.misjudged.add(uidOf(pod));
      return undefined;
    },
    'pod-started'({ node, pod }, judge) {
      const { state, world } = judge;
      if (!hasIdentity(pod) || !inFocus(world, pod)) return undefined;
      judge.exercised();
      for (const host of noteStart(state, pod, node)) {
        const machine = world.machines.get(host);
        const twin =
          machine && runningPods(machine).find((each) => keyOf(each) === keyOf(pod) && uidOf(each) !== uidOf(pod));
        if (!twin) continue;
        // A kubelet that is behind may start the old pod after the new one.
        const [old, fresh] = state.removedBy.has(uidOf(twin)) ? [twin, pod] : [pod, twin];
        const { cause, message, remedy, site } = explain(old, fresh, state);
        const where = host === node ? `on ${node}` : `on ${host} and on ${node}`;
        return {
          cause,
          message: `${describeId(idOf(pod))} runs twice, ${where}: ${message}.`,
          remedy,
          site,
          object: workloadIdOf(world.store, fresh),
          involved: [...new Set([idOf(pod), `Node/${host}`, `Node/${node}`])],
          ...(state.misjudged.has(uidOf(old)) && { witness: CONTROLLER_MANAGER }),
        };
      }
      return undefined;
    },
  },
};
