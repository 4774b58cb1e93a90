// Whether a change could matter to a timer that has come round to no effect.
import type { ApiObject } from '../../model/objects/meta.ts';
import { TIME_IN_TEXT } from '../../model/objects/time.ts';

const BACKGROUND = /^(Lease|Event)$/;

/** `times`: nothing else differs. `none`: Events and Leases, which heartbeats write. */
export function newsIn(previous: ApiObject | undefined, next: ApiObject | undefined): 'none' | 'times' | 'real' {
  if (BACKGROUND.test((next ?? previous)?.kind ?? '')) return 'none';
  // No built-in controller writes times alone, and pods are most of all writes.
  if (!previous || !next || next.kind === 'Pod' || next.kind === 'ReplicaSet') return 'real';
  const textOf = ({ metadata, ...rest }: ApiObject): string => {
    const { labels, annotations, finalizers, ownerReferences, deletionTimestamp, uid } = metadata;
    return JSON.stringify([rest, labels, annotations, finalizers, ownerReferences, deletionTimestamp, uid]);
  };
  return textOf(previous).replace(TIME_IN_TEXT, '') === textOf(next).replace(TIME_IN_TEXT, '') ? 'times' : 'real';
}
