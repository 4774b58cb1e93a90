// A Deployment's conditions. Upstream: pkg/controller/deployment/util/deployment_util.go.
import type { Deployment } from '../../objects/apps.ts';
import { type Condition, findCondition } from '../../objects/meta.ts';
import { toTimestamp } from '../../objects/time.ts';

export type Conditions = readonly Condition[] | undefined;

/** The value that stands for "no limit" in a deadline. */
const MAX_INT32 = 2 ** 31 - 1;

export function hasProgressDeadline({ spec }: Deployment): boolean {
  return (spec.progressDeadlineSeconds ?? MAX_INT32) !== MAX_INT32;
}

export function progressOf(deployment: Deployment): Condition | undefined {
  return findCondition(deployment.status?.conditions, 'Progressing');
}

export function without(conditions: Conditions, type: string): Conditions {
  return findCondition(conditions, type) ? conditions?.filter((condition) => condition.type !== type) : conditions;
}

/** Sets a condition and its update time. Its transition time moves only with its status. */
export function renew(conditions: Conditions, next: Condition, now: number): Conditions {
  const { type, status, reason, message } = next;
  const current = findCondition(conditions, type);
  const lastUpdateTime = toTimestamp(now);
  const lastTransitionTime = current?.status === status ? current.lastTransitionTime : lastUpdateTime;
  return [...(without(conditions, type) ?? []), { type, status, reason, message, lastUpdateTime, lastTransitionTime }];
}

/** Leaves alone a condition that has this status and reason. */
export function set(conditions: Conditions, next: Condition, now: number): Conditions {
  const current = findCondition(conditions, next.type);
  return current?.status === next.status && current.reason === next.reason ? conditions : renew(conditions, next, now);
}

export function progressing(status: Condition['status'], reason: string, message: string): Condition {
  return { type: 'Progressing', status, reason, message };
}

export function withProgress(deployment: Deployment, condition: Condition, now: number): Deployment {
  if (!hasProgressDeadline(deployment)) return deployment;
  const { status } = deployment;
  return { ...deployment, status: { ...status, conditions: set(status?.conditions, condition, now) } };
}
