// Makes a pod's PersistentVolumeClaims, and gives each the owner whose deletion should take it along.
// Upstream: pkg/controller/statefulset/stateful_pod_control.go.
import { type Failure, failure } from '../../apiserver/requests.ts';
import { api } from '../../client/api.ts';
import type { Reconcile } from '../../client/controller.ts';
import { orRetry, Retry, type Sync } from '../../client/sync.ts';
import type { StatefulSet } from '../../objects/apps.ts';
import {
  type ApiObject,
  controllerReference,
  isTerminating,
  keyOf,
  makeKey,
  type OwnerReference,
} from '../../objects/meta.ts';
import type { Pod } from '../../objects/pod.ts';
import { claimsOf, isInRange } from './identity.ts';

const CLAIM = 'PersistentVolumeClaim';

/** No event about a claim wakes the controller, so a create that a stale cache prompts fails the sync. */
export function* createClaims(sync: Sync<unknown>, set: StatefulSet, pod: Pod): Reconcile {
  let failed: Failure | undefined;
  for (const claim of claimsOf(set, pod)) {
    const cached = sync.get(CLAIM, keyOf(claim));
    if (!cached) {
      const reply = yield* api.create(claim);
      if (!reply.ok) failed ??= reply;
    } else if (isTerminating(cached))
      failed ??= failure(409, 'Conflict', `pvc ${claim.metadata.name} is being deleted`);
  }
  if (failed) throw new Retry(failed);
}

function cachedClaims(sync: Sync<unknown>, set: StatefulSet, { metadata }: Pod): ApiObject[] {
  return (set.spec.volumeClaimTemplates ?? []).flatMap(
    (template) => sync.get(CLAIM, makeKey(metadata.namespace, `${template.metadata.name}-${metadata.name}`)) ?? [],
  );
}

function names(reference: OwnerReference, object: ApiObject): boolean {
  return reference.kind === object.kind && reference.name === object.metadata.name;
}

/** Such a claim is on its way out with an earlier object of the same name. */
function belongsToNamesake(claim: ApiObject, owner: ApiObject): boolean {
  return claim.metadata.ownerReferences?.some((each) => names(each, owner) && each.uid !== owner.metadata.uid) ?? false;
}

/** Whether the pod must wait for the garbage collector to take a claim that its scaled-down predecessor owned. */
export function hasStaleClaim(sync: Sync<unknown>, set: StatefulSet, pod: Pod): boolean {
  if (set.spec.persistentVolumeClaimRetentionPolicy?.whenScaled !== 'Delete') return false;
  return cachedClaims(sync, set, pod).some((claim) => belongsToNamesake(claim, pod));
}

function wantedOwner(set: StatefulSet, pod: Pod): ApiObject | undefined {
  const policy = set.spec.persistentVolumeClaimRetentionPolicy;
  if (policy?.whenScaled === 'Delete' && !isInRange(set, pod)) return pod;
  return policy?.whenDeleted === 'Delete' ? set : undefined;
}

export function* applyRetentionPolicy(sync: Sync<unknown>, set: StatefulSet, pod: Pod): Reconcile {
  for (const claim of cachedClaims(sync, set, pod)) {
    if (belongsToNamesake(claim, set) || belongsToNamesake(claim, pod)) continue;
    const references = claim.metadata.ownerReferences ?? [];
    const others = references.filter((each) => !names(each, set) && !names(each, pod));
    const owner = others.some((each) => each.controller) ? undefined : wantedOwner(set, pod);
    const wanted = owner ? [...others, controllerReference(owner)] : others;
    const upToDate =
      wanted.length === references.length &&
      (!owner || references.some((each) => names(each, owner) && each.controller));
    if (upToDate) continue;
    const ownerReferences = wanted.length > 0 ? wanted : undefined;
    orRetry(yield* api.update({ ...claim, metadata: { ...claim.metadata, ownerReferences } }));
  }
}
