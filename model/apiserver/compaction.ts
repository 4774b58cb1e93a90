// etcd's compaction, without steps: each interval forgets what was already there at the one before.
// Upstream: apiserver/pkg/storage/etcd3/compact.go. Left out: a watch cache, which can outlast etcd's history.
import { durationType, readSetting, type Setting, type Settings } from '../objects/settings.ts';
import { failure, type Failure } from './requests.ts';
import type { ApiServer } from './server.ts';
import type { Store } from './store.ts';

export const compactionSetting: Setting<number> = {
  name: 'etcd-compaction-interval',
  summary: 'How often old revisions are forgotten, after which a watch or an exact list from one gets 410. 0 is never.',
  default: '0',
  type: durationType,
};

export function compactionInterval(settings: Settings): number {
  return settings[compactionSetting.name] === undefined ? 0 : readSetting(settings, compactionSetting);
}

/** Does the compactions that fall due as the clock jumps. The history stays, since a lagging server may still show it. */
export function compactUntil({ store, now, config }: ApiServer, to: number): void {
  const interval = compactionInterval(config.settings);
  const due = interval > 0 ? Math.floor(to / interval) - Math.floor(now / interval) : 0;
  if (due <= 0) return;
  store.compaction = { oldest: due > 1 ? store.revision : (store.compaction?.next ?? 0), next: store.revision };
}

function oldestRevision({ revision, history, compaction }: Store): number {
  return Math.max(revision - history.length, compaction?.oldest ?? 0);
}

export function isExpired(store: Store, revision: number): boolean {
  return revision < oldestRevision(store);
}

export function expired(store: Store, revision: number): Failure {
  return failure(410, 'Expired', `too old resource version: ${revision} (${oldestRevision(store)})`);
}
