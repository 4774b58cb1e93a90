// Sets a pod's one timer, for the next moment at which something changes in one of its containers.
import { type Behaviour, behavioursOf, belongsToJob } from '../objects/behaviour.ts';
import { controllerOf, keyOf } from '../objects/meta.ts';
import type { PodSync } from './containers.ts';
import type { RuntimeContainer } from './machine.ts';
import { backOffOf, sandboxOf } from './memory.ts';
import { probeResults } from './probes.ts';
import { restartsAfter } from './restarts.ts';
import { finishesAt } from './termination.ts';

// A restart loop is rest, so a run's ending cuts it short; but a Job ends its own at backoffLimit, which takes longer.
const ROUNDS = 2;
const JOB_ROUNDS = 1000;

/** `settles` marks a start or a stop, which `settle` waits for. */
type Wake = (at: number, settles?: boolean) => void;

/** Whether a loop may go on to its moment `at`. */
function isGranted({ kubelet, worker }: PodSync, index: number, at: number): boolean {
  const state = backOffOf(worker, index);
  const rounds = controllerOf(worker.pod)?.kind === 'Job' ? JOB_ROUNDS : ROUNDS;
  if (
    state.grantedFor !== at &&
    !kubelet.anotherRound(keyOf(worker.pod), rounds * worker.backOffs.filter(Boolean).length)
  )
    return false;
  state.grantedFor = at;
  return true;
}

/** A loop whose container does some work comes to rest while that runs, and any other while it backs off. */
function wakeContainer(
  sync: PodSync,
  behaviour: Behaviour,
  index: number,
  container: RuntimeContainer,
  wake: Wake,
): void {
  const { kubelet, config, worker } = sync;
  const { now } = kubelet;
  const { duration, exitCode: code, role } = behaviour;
  const loops = duration < Infinity && restartsAfter(worker.pod, behaviour, { code, cause: 'exited' });
  if (container.needsMetAt === Infinity) kubelet.awaitChange(keyOf(worker.pod));
  if (container.exit) {
    const { restartAt } = worker.backOffs[index] ?? {};
    const { reason = 'CrashLoopBackOff' } = worker.waiting[index] ?? {};
    if (restartAt === undefined || reason !== 'CrashLoopBackOff' || worker.termination) return;
    const needsMetAt = container.needsMetAt < Infinity ? container.startedAt : Infinity;
    const nextRun = { ...container, needsMetAt, readyAtBoot: false };
    const isDoomed = probeResults(behaviour, nextRun, config.delays).failure !== undefined;
    if (!(isDoomed || (loops && duration === 0)) || isGranted(sync, index, restartAt)) wake(restartAt);
    return;
  }

  // A Job's work is not waited for, and nor is a loop.
  const isStart = container.restarts <= 1 && !belongsToJob(worker.pod);
  const endsAt = finishesAt(behaviour, container);
  if (container.stopping) wake(container.stopping.at, isStart || worker.termination !== undefined);
  else if (endsAt < Infinity && (!loops || isGranted(sync, index, endsAt))) wake(endsAt, isStart && role === 'init');
  if (role === 'init') return;
  const { servesAt, startedAt, readyAt, failure } = probeResults(behaviour, container, config.delays);
  if (failure && failure.at > now && !container.stopping) wake(failure.at, isStart);
  for (const at of [servesAt, startedAt, readyAt]) if (at > now && at <= (failure?.at ?? Infinity)) wake(at, isStart);
}

/** `deadline` is when the pod as a whole is to be stopped. */
export function setPodTimer(sync: PodSync, deadline: number): void {
  const { kubelet, worker } = sync;
  let next = deadline;
  let isSettling = false;
  const wake: Wake = (at, settles = false) => {
    next = Math.min(next, at);
    isSettling ||= settles && at < Infinity;
  };
  if (worker.unprobedUntil !== undefined) wake(worker.unprobedUntil, true);
  const containers = sandboxOf(kubelet.memory, worker)?.containers;
  behavioursOf(worker.pod).forEach((behaviour, index) => {
    const container = containers?.[index];
    if (container) wakeContainer(sync, behaviour, index, container, wake);
  });
  if (next < Infinity) kubelet.enqueueAfter(keyOf(worker.pod), next - kubelet.now, isSettling);
}
