// What the binder knows, and the writes that its two loops share.
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import type { Reconcile } from '../../client/controller.ts';
import { orRetry, type Sync } from '../../client/sync.ts';
import { idOf } from '../../objects/kinds.ts';
import { uidOf } from '../../objects/meta.ts';
import {
  CLAIM,
  isNewer,
  type PersistentVolume,
  type PersistentVolumeClaim,
  VOLUME,
  type VolumePhase,
} from '../../objects/storage.ts';
import { isFree } from '../../objects/volume-matching.ts';

export const binderPolicies = {
  /** Whether a volume that is not reserved for a claim may be given to it. */
  mayTake: isFree,
};
export type BinderPolicies = typeof binderPolicies;

type Stored = PersistentVolume | PersistentVolumeClaim;

export interface BinderMemory {
  /** The replies to its own writes, by id, which it believes ahead of its watches. */
  readonly written: Map<string, Stored>;
  /** The names of the volumes that refer to each claim, by its key. */
  readonly referring: Map<string, Set<string>>;
  startedAt: number;
}
export type Binder = Context<BinderMemory>;

export function latest<T extends Stored>({ memory }: Binder, cached: T): T {
  const own = memory.written.get(idOf(cached));
  return own && uidOf(own) === uidOf(cached) && isNewer(own, cached) ? (own as T) : cached;
}

export function knownClaim(binder: Binder, key: string | undefined): PersistentVolumeClaim | undefined {
  const cached = binder.get(CLAIM, key);
  return cached && latest(binder, cached);
}

export function knownVolume(binder: Binder, name: string | undefined): PersistentVolume | undefined {
  const cached = binder.get(VOLUME, name);
  return cached && latest(binder, cached);
}

export function* save<T extends Stored>(sync: Sync<BinderMemory>, object: T, part?: 'status'): Reconcile<T> {
  const saved = orRetry(yield* part ? api.updateStatus(object) : api.update(object));
  sync.use(({ memory }) => void memory.written.set(idOf(saved), saved));
  return saved;
}

export function* setVolumePhase(
  sync: Sync<BinderMemory>,
  volume: PersistentVolume,
  phase: VolumePhase,
): Reconcile<PersistentVolume> {
  return volume.status?.phase === phase ? volume : yield* save(sync, { ...volume, status: { phase } }, 'status');
}
