// "Only one at a time", judged on what really runs on the machines.
import { storedControllerOf, workloadOf } from '../../model/apiserver/ownership.ts';
import { runningPods } from '../../model/kubelet/machine.ts';
import { scaledValue } from '../../model/objects/apps.ts';
import { COMPLETION_INDEX } from '../../model/objects/batch.ts';
import { idOf, isKind, type Kinds } from '../../model/objects/kinds.ts';
import { controllerOf, isTerminating, uidOf } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import type { Property } from '../property.ts';
import { podName, storedPod } from '../scheduler/scheduler-view.ts';
import { describeId, plural } from '../wording.ts';
import { aboutPods, unpromised } from './shared.ts';

interface Exclusion<K extends keyof Kinds> {
  readonly id: string;
  readonly summary: string;
  readonly kind: K;
  /** How many rivals a starting pod may find running; nothing if the workload sets no such limit. */
  allowed(workload: Kinds[K]): number | undefined;
  /** Whether two of the workload's pods count against that limit together. */
  areRivals(a: Pod, b: Pod): boolean;
  /** The limit as a clause, which the message puts after "although". */
  readonly despite: string;
}

const ownerUid = (pod: Pod): string | undefined => controllerOf(pod)?.uid;

/** The state has each started pod's workload by its UID, since an owner may go while the pod still runs. */
function exclusion<K extends keyof Kinds>({ id, summary, kind, allowed, areRivals, despite }: Exclusion<K>): Property {
  return unpromised<Map<string, string>>({
    id,
    summary,
    explanation: 'Judged whenever a kubelet starts a pod, from what really runs on the machines.',
    remedy: 'If two must never run at once, have the program take a lock of its own.',
    state: ({ machines, store }) =>
      new Map([...machines.values()].flatMap(runningPods).map((pod) => [uidOf(pod), uidOf(workloadOf(store, pod))])),
    on: {
      'pod-started'({ pod }, judge) {
        const { world, state } = judge;
        const top = workloadOf(world.store, pod);
        state.set(uidOf(pod), uidOf(top));
        const workload = top.kind === kind ? top : storedControllerOf(world.store, pod);
        const limit = workload && isKind(workload, kind) ? allowed(workload) : undefined;
        if (!workload || limit === undefined) return undefined;
        judge.exercised();
        const rivals = [...world.machines.values()]
          .flatMap(runningPods)
          .filter((other) => uidOf(other) !== uidOf(pod) && state.get(uidOf(other)) === uidOf(top))
          .filter((other) => areRivals(pod, other));
        if (rivals.length <= limit) return undefined;
        const isLeaving = (rival: Pod): boolean => isTerminating(storedPod(world, rival) ?? rival);
        const names = rivals.map((rival) => `${isLeaving(rival) ? 'the Terminating ' : ''}${podName(rival)}`);
        return aboutPods(world, [pod, ...rivals], {
          cause: rivals.some(isLeaving) ? 'overlaps-terminating' : 'overlap',
          message: `${describeId(idOf(workload))} runs ${podName(pod)} beside ${names.join(' and ')}, although ${despite}.`,
        });
      },
    },
  });
}

export const oneDaemonPodPerNode = exclusion({
  id: 'one-daemon-pod-per-node',
  summary: 'A DaemonSet without maxSurge runs at most one pod on a node.',
  kind: 'DaemonSet',
  allowed: ({ spec }) => (scaledValue(spec.updateStrategy.rollingUpdate?.maxSurge, 1, 'up') > 0 ? undefined : 0),
  areRivals: (a, b) => a.spec.nodeName === b.spec.nodeName,
  despite: 'they are on one node',
});

export const recreateNeverOverlaps = exclusion({
  id: 'recreate-never-overlaps',
  summary: 'A Deployment with the Recreate strategy never runs two revisions at once.',
  kind: 'Deployment',
  allowed: ({ spec }) => (spec.strategy.type === 'Recreate' ? 0 : undefined),
  areRivals: (a, b) => ownerUid(a) !== ownerUid(b),
  despite: 'they are of two revisions and its strategy is Recreate',
});

export const forbidNeverOverlaps = exclusion({
  id: 'forbid-never-overlaps',
  summary: 'A CronJob with concurrencyPolicy Forbid never runs two Jobs at once.',
  kind: 'CronJob',
  allowed: ({ spec }) => (spec.concurrencyPolicy === 'Forbid' ? 0 : undefined),
  areRivals: (a, b) => ownerUid(a) !== ownerUid(b),
  despite: 'they are of two Jobs and its concurrencyPolicy is Forbid',
});

export const jobNeverOverlaps = exclusion({
  id: 'job-never-overlaps',
  summary: 'A Job never runs more pods at once than its parallelism.',
  kind: 'Job',
  allowed: ({ spec }) => Math.max(0, (spec.parallelism ?? 1) - 1),
  areRivals: (a, b) => ownerUid(a) === ownerUid(b),
  despite: 'that is above its parallelism',
});

export const jobNeverReruns = unpromised<Map<string, number>>({
  id: 'job-never-reruns',
  summary: 'A Job never does its work more often than its completions, nor an index twice.',
  explanation: 'Judged whenever a container exits with 0 on its machine, whether or not the API ever learns of it.',
  remedy: 'Make the work safe to repeat.',
  state: () => new Map(),
  on: {
    'pod-stopped'({ pod, cause, exitCode }, judge) {
      const { world, state } = judge;
      const job = cause === 'exited' && exitCode === 0 ? storedControllerOf(world.store, pod) : undefined;
      if (!job || !isKind(job, 'Job') || job.spec.completions === undefined) return undefined;
      judge.exercised();
      const index = pod.metadata.annotations?.[COMPLETION_INDEX];
      const work = `${uidOf(job)} ${index}`;
      const times = (state.get(work) ?? 0) + 1;
      state.set(work, times);
      const wanted = index === undefined ? job.spec.completions : 1;
      if (times <= wanted) return undefined;
      return aboutPods(world, [pod], {
        cause: 'rerun',
        message: `${describeId(idOf(job))} has done ${index === undefined ? 'its work' : `index ${index}`} ${times} times, for ${plural(wanted, 'completion')}.`,
      });
    },
  },
});
