// A StatefulSet's ControllerRevisions. Upstream: getStatefulSetRevisions and truncateHistory in stateful_set_control.go.
import { api } from '../../client/api.ts';
import type { Reconcile } from '../../client/controller.ts';
import { orRetry, type Sync } from '../../client/sync.ts';
import type { ControllerRevision, StatefulSet } from '../../objects/apps.ts';
import { keyOf } from '../../objects/meta.ts';
import type { Pod } from '../../objects/pod.ts';
import { claim, claimable } from '../shared/claim.ts';
import {
  DEFAULT_HISTORY_LIMIT,
  holdsTemplate,
  newRevision,
  nextRevision,
  oldestFirst,
  revisionLabelOf,
} from '../shared/history.ts';
import { selects } from '../shared/owners.ts';
import { templateHash } from '../shared/template-hash.ts';

const HASH_LABEL = 'controller.kubernetes.io/hash';

export interface Revisions {
  /** Oldest first, as the sync found them. */
  readonly all: readonly ControllerRevision[];
  /** What the last finished rollout left, and what pods below the partition are made from. */
  readonly current: ControllerRevision;
  /** What the template says now. */
  readonly update: ControllerRevision;
  readonly collisionCount: number;
}

/** A revision that no longer matches is ignored rather than released. */
export function* claimRevisions(sync: Sync<unknown>, set: StatefulSet): Reconcile<ControllerRevision[]> {
  const candidates = sync.use((context) => claimable(context, 'ControllerRevision', set));
  const matching = candidates.filter((revision) => selects(set, revision));
  return oldestFirst(yield* claim(set, matching, () => true));
}

export function* resolveRevisions(set: StatefulSet, all: readonly ControllerRevision[]): Reconcile<Revisions> {
  const { template } = set.spec;
  let collisionCount = set.status?.collisionCount ?? 0;
  let update = all.findLast((revision) => holdsTemplate(revision, template));
  if (update && update !== all.at(-1)) update = orRetry(yield* api.update({ ...update, revision: nextRevision(all) }));
  while (!update) {
    const revision = newRevision(set, nextRevision(all), HASH_LABEL, templateHash(template, collisionCount));
    const reply = yield* api.create(revision);
    const taken = !reply.ok && reply.reason === 'AlreadyExists';
    const stored = orRetry(taken ? yield* api.get('ControllerRevision', keyOf(revision)) : reply);
    if (!taken || holdsTemplate(stored, template)) update = stored;
    else collisionCount++;
  }
  const current = all.find((revision) => revision.metadata.name === set.status?.currentRevision) ?? update;
  return { all, current, update, collisionCount };
}

/** Revisions that are in use do not count towards the limit. */
export function* truncateHistory(
  set: StatefulSet,
  { all, current, update }: Revisions,
  pods: readonly Pod[],
): Reconcile {
  const limit = set.spec.revisionHistoryLimit ?? DEFAULT_HISTORY_LIMIT;
  if (limit < 0 || all.length <= limit) return;
  const inUse = new Set([current.metadata.name, update.metadata.name, ...pods.map(revisionLabelOf)]);
  const unused = all.filter((revision) => !inUse.has(revision.metadata.name));
  for (const revision of unused.slice(0, Math.max(0, unused.length - limit))) orRetry(yield* api.delete(revision));
}
