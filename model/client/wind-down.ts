// Some loops are rest although they never stop: a CronJob, a crash back-off, a refused retry that writes nothing.
// While a run ends, these are bounded here, so that whatever still repeats is churn.
import type { Cluster } from './cluster.ts';
import type { Timer } from './timers.ts';
import { enqueue, type WorkQueue } from './work-queue.ts';

declare module './facts.ts' {
  interface FactTypes {
    /** One of those loops goes round again, so what then repeats is no churn. */
    'another-round': { actor: string; key: string };
  }
}

export interface WindDown {
  /** How often each loop has gone round in this phase. */
  readonly rounds: Map<string, number>;
  readonly parked: Map<string, { actor: string; key: string }>;
  /** The store revision at each key's last failed sync, and how many failed in a row at it. */
  readonly refusals: Map<string, { revision: number; count: number }>;
}

/** Begins a phase of the ending, in which every endless loop gets its rounds afresh. */
export function beginWindDown(cluster: Cluster): void {
  for (const { actor, key } of cluster.windDown?.parked.values() ?? []) {
    const workQueue = cluster.workQueues.get(actor);
    if (workQueue) enqueue(cluster, workQueue, key);
  }
  cluster.windDown = { rounds: new Map(), parked: new Map(), refusals: new Map() };
  for (const timer of cluster.timers) timer.futileAt = undefined;
}

/** Whether an endless loop may go round again: always before the ending, and `limit` times in each of its phases. */
export function anotherRound({ windDown, facts }: Cluster, { actor }: WorkQueue, key: string, limit: number): boolean {
  const id = `${actor} ${key}`;
  const rounds = windDown?.rounds.get(id) ?? 0;
  if (windDown && rounds >= limit) {
    windDown.parked.set(id, { actor, key });
    return false;
  }
  windDown?.rounds.set(id, rounds + 1);
  facts.push({ type: 'another-round', actor, key });
  return true;
}

// By the third failure the first two can no longer be blamed on a stale cache or a request that was under way.
const FUTILE_AFTER = 3;

/** Marks a retry as futile once it keeps failing against an unchanged store. */
export function noteRefusal({ windDown, store }: Cluster, retry: Timer | undefined): void {
  if (!windDown || !retry) return;
  const id = `${retry.workQueue.actor} ${retry.key}`;
  const last = windDown.refusals.get(id);
  const count = last?.revision === store.revision ? last.count + 1 : 1;
  windDown.refusals.set(id, { revision: store.revision, count });
  if (count >= FUTILE_AFTER) retry.futileAt = store.revision;
}

/** Whether some timer could still change something. */
export function hasDeadline({ timers, store }: Pick<Cluster, 'timers' | 'store'>): boolean {
  return timers.some((timer) => timer.futileAt !== store.revision);
}
