// A DaemonSet's ControllerRevisions. Upstream: constructHistory and cleanupHistory in pkg/controller/daemon/update.go.
import { api } from '../../client/api.ts';
import type { Reconcile } from '../../client/controller.ts';
import { orRetry, Retry, type Sync } from '../../client/sync.ts';
import type { ControllerRevision, DaemonSet } from '../../objects/apps.ts';
import { keyOf } from '../../objects/meta.ts';
import type { Pod } from '../../objects/pod.ts';
import { claim, claimable } from '../shared/claim.ts';
import {
  DEFAULT_HISTORY_LIMIT,
  holdsTemplate,
  newRevision,
  nextRevision,
  oldestFirst,
  REVISION_LABEL,
  revisionLabelOf,
} from '../shared/history.ts';
import { selects } from '../shared/owners.ts';
import { templateHash } from '../shared/template-hash.ts';

export interface History {
  /** Of the revision that holds today's template. */
  readonly hash: string;
  /** The others, oldest first. */
  readonly old: readonly ControllerRevision[];
}

export function claimOwn<K extends 'Pod' | 'ControllerRevision'>(
  sync: Sync<unknown>,
  kind: K,
  daemonSet: DaemonSet,
): Reconcile<ReturnType<typeof claimable<K>>> {
  const candidates = sync.use((context) => claimable(context, kind, daemonSet));
  return claim(daemonSet, candidates, (object) => selects(daemonSet, object));
}

function* snapshot(daemonSet: DaemonSet, number: number): Reconcile<ControllerRevision> {
  const { template } = daemonSet.spec;
  const collisionCount = daemonSet.status?.collisionCount;
  const revision = newRevision(daemonSet, number, REVISION_LABEL, templateHash(template, collisionCount));
  const reply = yield* api.create(revision);
  if (reply.ok || reply.reason !== 'AlreadyExists') return orRetry(reply);
  const existing = orRetry(yield* api.get('ControllerRevision', keyOf(revision)));
  if (holdsTemplate(existing, template)) return existing;
  const live = orRetry(yield* api.get('DaemonSet', keyOf(daemonSet)));
  if (live.status?.collisionCount === collisionCount) {
    yield* api.updateStatus({ ...live, status: { ...live.status, collisionCount: (collisionCount ?? 0) + 1 } });
  }
  throw new Retry(reply);
}

/** Finds or makes the template's revision. After an undo that is an old one, which takes the next number. */
export function* constructHistory(sync: Sync<unknown>, daemonSet: DaemonSet): Reconcile<History> {
  const old: ControllerRevision[] = [];
  const matching: ControllerRevision[] = [];
  for (const revision of oldestFirst(yield* claimOwn(sync, 'ControllerRevision', daemonSet))) {
    (holdsTemplate(revision, daemonSet.spec.template) ? matching : old).push(revision);
  }
  const number = nextRevision(old);
  const found = matching.pop();
  const current = found ?? (yield* snapshot(daemonSet, number));
  const hash = revisionLabelOf(current) ?? current.metadata.name;
  if (matching.length > 0) {
    for (const pod of yield* claimOwn(sync, 'Pod', daemonSet)) {
      if (revisionLabelOf(pod) === hash) continue;
      orRetry(yield* api.patch(pod, 'merge', { metadata: { labels: { [REVISION_LABEL]: hash } } }));
    }
    for (const duplicate of matching) orRetry(yield* api.delete(duplicate));
  }
  if (found && found.revision < number) orRetry(yield* api.update({ ...found, revision: number }));
  return { hash, old };
}

/** A revision that a pod still runs counts towards the limit, but is never deleted. */
export function* truncateHistory(daemonSet: DaemonSet, { old }: History, pods: readonly Pod[]): Reconcile {
  const excess = old.length - (daemonSet.spec.revisionHistoryLimit ?? DEFAULT_HISTORY_LIMIT);
  if (excess <= 0) return;
  const inUse = new Set(pods.map(revisionLabelOf));
  const unused = old.filter((revision) => !inUse.has(revisionLabelOf(revision)));
  for (const revision of unused.slice(0, excess)) orRetry(yield* api.delete(revision));
}
