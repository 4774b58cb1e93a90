import { findCondition, withCondition } from '../../objects/meta.ts';
import type { Pod } from '../../objects/pod.ts';
import { toTimestamp } from '../../objects/time.ts';

/** The pod with the condition that says why it is about to go; nothing if it says so already. */
export function withDisruptionTarget(pod: Pod, reason: string, now: number): Pod | undefined {
  const type = 'DisruptionTarget';
  const old = findCondition(pod.status?.conditions, type);
  if (old?.status === 'True' && old.reason === reason) return undefined;
  const lastTransitionTime = toTimestamp(now);
  const conditions = withCondition(pod.status?.conditions, { type, status: 'True', reason, lastTransitionTime });
  return { ...pod, status: { ...pod.status, conditions } };
}
