import type { Context } from '../../client/context.ts';
import type { Expectations } from '../../client/expectations.ts';

/**
 * DaemonSets and Jobs count the deletions they expect without noting whose. So any event about any terminating pod
 * lowers the count, and their expectations can be met early.
 */
export function countDeletion(context: Context<{ readonly expectations: Expectations }>, key: string): void {
  const deletes = context.memory.expectations.get(key)?.deletes;
  const [any] = deletes ?? [];
  if (any !== undefined) deletes?.delete(any);
}
