// Binds claims to volumes, hands the rest to a provisioner, and reclaims volumes whose claims are gone.
// Upstream: pkg/controller/volume/persistentvolume. A claim's key has a slash, and a volume's has none.
import { type Controller, watch } from '../../client/controller.ts';
import { idOf } from '../../objects/kinds.ts';
import { keyOf, uidOf } from '../../objects/meta.ts';
import { durationType, readSetting, type Setting } from '../../objects/settings.ts';
import {
  CLAIM,
  claimKeyOf,
  isAssumed,
  isFullyBound,
  isNewer,
  type PersistentVolume,
  type PersistentVolumeClaim,
  VOLUME,
} from '../../objects/storage.ts';
import { SECOND } from '../../objects/time.ts';
import type { ControllerDefinition } from '../definition.ts';
import { type Binder, type BinderMemory, type BinderPolicies, knownClaim, knownVolume } from './binder-state.ts';
import { syncClaim } from './sync-claim.ts';
import { syncVolume } from './sync-volume.ts';

export const BINDER = 'persistentvolume-binder-controller';

const syncPeriod: Setting<number> = {
  name: 'pvclaimbinder-sync-period',
  summary: 'How often the volume binder looks again at claims and volumes that are not settled.',
  default: '15s',
  type: durationType,
};

function isPair(claim: PersistentVolumeClaim | undefined, volume: PersistentVolume | undefined): boolean {
  return (
    claim?.status?.phase === 'Bound' &&
    volume?.status?.phase === 'Bound' &&
    isFullyBound(claim) &&
    claim.spec.volumeName === volume.metadata.name &&
    volume.spec.claimRef?.uid === uidOf(claim)
  );
}

function claimHasWork(binder: Binder, key: string | undefined): key is string {
  const claim = knownClaim(binder, key);
  return claim !== undefined && !isAssumed(claim) && !isPair(claim, knownVolume(binder, claim.spec.volumeName));
}

function volumeHasWork(binder: Binder, name: string): boolean {
  const volume = knownVolume(binder, name);
  if (!volume?.spec.claimRef?.uid) return volume !== undefined && volume.status?.phase !== 'Available';
  return !isPair(knownClaim(binder, claimKeyOf(volume)), volume);
}

/** Whether the event only repeats the reply to one of its writes. */
function isEcho({ memory }: Binder, previous: unknown, next: PersistentVolume | PersistentVolumeClaim): boolean {
  const own = memory.written.get(idOf(next));
  return own !== undefined && previous !== next && !isNewer(next, own);
}

function indexVolume({ memory }: Binder, previous?: PersistentVolume, next?: PersistentVolume): void {
  const from = previous && claimKeyOf(previous);
  const to = next && claimKeyOf(next);
  if (from === to) return;
  if (previous && from) memory.referring.get(from)?.delete(keyOf(previous));
  if (next && to) memory.referring.set(to, (memory.referring.get(to) ?? new Set<string>()).add(keyOf(next)));
}

export const volumeBinder: ControllerDefinition<{ binder: BinderPolicies }> = {
  name: BINDER,
  summary: 'Binds claims to volumes, asks for new volumes, and reclaims those whose claim is gone.',
  omits: 'Data sources, expansion, the pod that scrubs a recycled volume, and the deleters of in-tree plugins.',
  settings: [syncPeriod],
  needs: [VOLUME],
  create({ binder: policies }, { settings }) {
    const period = Math.max(SECOND, readSetting(settings, syncPeriod));
    const rules = { ...policies, assumesClasses: settings['assume-missing'] !== 'false' };
    // Upstream has no event for these, and relies on its periodic sync. Only one that has work gets a timer.
    const atNextSync = (binder: Binder, key: string): void =>
      binder.enqueueAfter(key, period - ((binder.now - binder.memory.startedAt) % period));
    const retryClaims = (binder: Binder): void => {
      if (binder.memory.startedAt < 0) return;
      for (const key of binder.list(CLAIM).map(keyOf)) if (claimHasWork(binder, key)) atNextSync(binder, key);
    };
    const claimChanged = (
      binder: Binder,
      previous: PersistentVolumeClaim | undefined,
      next: PersistentVolumeClaim,
    ): void => {
      const key = keyOf(next);
      if (!isEcho(binder, previous, next) && claimHasWork(binder, key)) binder.enqueue(key);
      if (!previous) return;
      for (const name of binder.memory.referring.get(key) ?? []) {
        if (volumeHasWork(binder, name)) atNextSync(binder, name);
        else binder.cancelTimer(name);
      }
    };
    const volumeChanged = (binder: Binder, previous: PersistentVolume | undefined, next: PersistentVolume): void => {
      indexVolume(binder, previous, next);
      const name = keyOf(next);
      const claim = claimKeyOf(next);
      if (!isEcho(binder, previous, next) && volumeHasWork(binder, name)) binder.enqueue(name);
      const isOffered = !next.spec.claimRef?.uid;
      // A claim that names a volume waits for it even if it goes to another.
      if (isOffered || (previous && previous.spec.claimRef?.uid !== next.spec.claimRef?.uid)) retryClaims(binder);
      else if (knownClaim(binder, claim)?.spec.volumeName && claimHasWork(binder, claim)) atNextSync(binder, claim);
    };
    return {
      name: BINDER,
      // A failed sync is not queued again: the next periodic one takes it up.
      retry: { first: period, longest: period },
      memory: (): BinderMemory => ({ written: new Map(), referring: new Map(), startedAt: -1 }),
      start: (binder: Binder) => void (binder.memory.startedAt = binder.now),
      watches: [
        watch<typeof CLAIM, BinderMemory>(CLAIM, {
          add: (claim, binder) => claimChanged(binder, undefined, claim),
          update: (previous, next, binder) => claimChanged(binder, previous, next),
          delete(claim, binder) {
            binder.memory.written.delete(idOf(claim));
            binder.cancelTimer(keyOf(claim));
            for (const name of binder.memory.referring.get(keyOf(claim)) ?? []) binder.enqueue(name);
          },
        }),
        watch<typeof VOLUME, BinderMemory>(VOLUME, {
          add: (volume, binder) => volumeChanged(binder, undefined, volume),
          update: (previous, next, binder) => volumeChanged(binder, previous, next),
          delete(volume, binder) {
            indexVolume(binder, volume, undefined);
            binder.memory.written.delete(idOf(volume));
            binder.cancelTimer(keyOf(volume));
            const claim = claimKeyOf(volume);
            if (claimHasWork(binder, claim)) binder.enqueue(claim);
          },
        }),
        watch<'StorageClass', BinderMemory>('StorageClass', {
          add: (_class, binder) => retryClaims(binder),
          update: (_previous, _next, binder) => retryClaims(binder),
        }),
      ],
      *sync(key, sync) {
        const { claim, volume } = sync.use((binder) => {
          binder.cancelTimer(key);
          return { claim: knownClaim(binder, key), volume: knownVolume(binder, key) };
        });
        if (claim) yield* syncClaim(sync, claim, rules);
        else if (volume) yield* syncVolume(sync, volume);
        // Its own writes settle the other half of a pair too.
        sync.use((binder) => {
          const other = claim ? knownClaim(binder, key)?.spec.volumeName : undefined;
          if (other && !volumeHasWork(binder, other)) binder.cancelTimer(other);
          if (claim && !claimHasWork(binder, key)) binder.cancelTimer(key);
        });
      },
    } satisfies Controller<BinderMemory>;
  },
};
