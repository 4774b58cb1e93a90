// Whether a container that has exited is started again, and when. Upstream: ShouldContainerBeRestarted in
// pkg/kubelet/container, and doBackOff in pkg/kubelet/kuberuntime.
import type { Behaviour } from '../objects/behaviour.ts';
import type { Pod, RestartRule } from '../objects/pod.ts';
import { MINUTE, SECOND } from '../objects/time.ts';
import type { Exit } from './machine.ts';
import type { BackOff } from './memory.ts';

const FIRST_BACK_OFF = 10 * SECOND;
const LONGEST_BACK_OFF = 5 * MINUTE;
const BACK_OFF_RESET = 10 * MINUTE;
/** No timer ends a back-off. The pod's sync is tried again every 10 to 15 s, until one finds it over. */
const SYNC_RETRY = 13 * SECOND;

/** The first of a container's `restartPolicyRules` that matches. */
export function ruleFor({ spec }: Behaviour, code: number): RestartRule | undefined {
  return spec.restartPolicyRules?.find(
    ({ exitCodes }) => (exitCodes?.values?.includes(code) ?? false) === (exitCodes?.operator === 'In'),
  );
}

export function restartsAfter(pod: Pod, behaviour: Behaviour, { code, cause }: Pick<Exit, 'code' | 'cause'>): boolean {
  if (behaviour.role === 'sidecar' || cause === 'changed' || ruleFor(behaviour, code)) return true;
  const policy = behaviour.spec.restartPolicy ?? pod.spec.restartPolicy ?? 'Always';
  if (policy === 'Never') return false;
  if (code !== 0 || cause === 'livenessProbe' || cause === 'startupProbe') return true;
  return policy === 'Always' && behaviour.role === 'app';
}

/** Sets the time of the next restart, and returns the back-off. The first restart is immediate. */
export function backOff(state: BackOff, exit: Exit, delays: boolean): number {
  if (exit.at - exit.startedAt >= BACK_OFF_RESET || exit.cause === 'changed') state.delay = 0;
  const { delay } = state;
  state.restartAt = exit.at + (delays ? Math.ceil(delay / SYNC_RETRY) * SYNC_RETRY : delay);
  state.delay = Math.min(Math.max(2 * delay, FIRST_BACK_OFF), LONGEST_BACK_OFF);
  return delay;
}
