// Whether a change could matter to a timer that has come round to no effect.
import { memoize } from '../../model/objects/memo.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { TIME_IN_TEXT } from '../../model/objects/time.ts';

const BACKGROUND = /^(Lease|Event)$/;

/** Each version is compared several times: when it is written, when it is delivered, and when it is replaced. */
const withoutTimes = memoize(({ metadata, ...rest }: ApiObject): string => {
  const { labels, annotations, finalizers, ownerReferences, deletionTimestamp, uid } = metadata;
  const text = JSON.stringify([rest, labels, annotations, finalizers, ownerReferences, deletionTimestamp, uid]);
  return text.replace(TIME_IN_TEXT, '');
});

/** `times`: nothing else differs. `none`: Events and Leases, which heartbeats write. */
export function newsIn(previous: ApiObject | undefined, next: ApiObject | undefined): 'none' | 'times' | 'real' {
  if (BACKGROUND.test((next ?? previous)?.kind ?? '')) return 'none';
  // No built-in controller writes times alone, and pods are most of all writes.
  if (!previous || !next || next.kind === 'Pod' || next.kind === 'ReplicaSet') return 'real';
  return withoutTimes(previous) === withoutTimes(next) ? 'times' : 'real';
}
