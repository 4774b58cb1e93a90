// What the input refers to but does not hold. It usually lives elsewhere in the user's cluster, so it is made up.
import { produce } from 'immer';
import { builtInPriorityClasses } from '../../model/apiserver/admission/priority.ts';
import { Annotation } from '../../model/objects/annotations.ts';
import { AUTOSCALER, scaleTargetOf } from '../../model/objects/autoscaling.ts';
import { builtInKinds, idOf, isKind, kindOf, podTemplateOf } from '../../model/objects/kinds.ts';
import { type ApiObject, makeKey, type OwnerReference } from '../../model/objects/meta.ts';
import { runtimeClassNameOf } from '../../model/objects/node.ts';
import { ACCOUNT_NAME, isAccountToken } from '../../model/objects/secret.ts';
import { addIfNew } from '../../model/objects/sets.ts';
import { BUILT_IN_NAMESPACES } from '../../model/objects/tenancy.ts';
import type { Place } from '../input-error.ts';
import type { Notice } from '../input.ts';
import { valueAt } from '../reading/document.ts';
import { missingStorage } from './missing-storage.ts';

export interface KnownObjects {
  readonly assumeMissing: boolean;
  readonly places: ReadonlyMap<string, Place>;
  readonly notices: Notice[];
}

function stub(kind: string, namespace: string | undefined, name: string, fields: object = {}): ApiObject {
  const metadata = { name, ...(namespace && { namespace }), annotations: { [Annotation.assumed]: 'true' } };
  return { apiVersion: builtInKinds.get(kind)?.apiVersion ?? 'v1', kind, metadata, ...fields };
}

function referencesOf(object: ApiObject): ApiObject[] {
  const { namespace } = object.metadata;
  const found: ApiObject[] = [];
  if (namespace && !BUILT_IN_NAMESPACES.includes(namespace)) found.push(stub('Namespace', undefined, namespace));
  const holder = isAccountToken(object) ? object.metadata.annotations?.[ACCOUNT_NAME] : undefined;
  if (holder && holder !== 'default') found.push(stub('ServiceAccount', namespace, holder));
  const spec = podTemplateOf(object)?.spec;
  if (!spec) return found;
  const { priorityClassName, priority: value = 0, preemptionPolicy } = spec;
  if (priorityClassName && !builtInPriorityClasses.has(priorityClassName) && !priorityClassName.startsWith('system-'))
    found.push(
      stub('PriorityClass', undefined, priorityClassName, { value, ...(preemptionPolicy && { preemptionPolicy }) }),
    );
  const runtimeClass = runtimeClassNameOf(spec);
  if (runtimeClass) {
    const overhead = spec.overhead && { overhead: { podFixed: spec.overhead } };
    found.push(stub('RuntimeClass', undefined, runtimeClass, { handler: 'runc', ...overhead }));
  }
  const account = spec.serviceAccountName || (valueAt(spec, ['serviceAccount']) as string | undefined);
  if (account && account !== 'default') found.push(stub('ServiceAccount', namespace, account));
  const templates = isKind(object, 'StatefulSet') ? (object.spec.volumeClaimTemplates ?? []) : [];
  for (const { name, persistentVolumeClaim: claim } of spec.volumes ?? []) {
    if (!claim || templates.some(({ metadata }) => metadata.name === name)) continue;
    // The most lenient claim, so that an assumption is never the cause of a failure.
    const lenient = { accessModes: ['ReadWriteMany'], resources: { requests: { storage: '1Gi' } } };
    found.push(stub('PersistentVolumeClaim', namespace, claim.claimName, { spec: lenient }));
  }
  return found;
}

function report(what: string, user: ApiObject, { assumeMissing, places, notices }: KnownObjects, detail = ''): void {
  const place = places.get(idOf(user));
  const message = `${what} is not in the input${assumeMissing ? `; assumed to exist${detail}` : ''}`;
  notices.push({ level: assumeMissing ? 'assumption' : 'warning', message, ...(place && { place }) });
}

/** `objects` are all that the scenario can come to hold: what a later step brings is not missing. */
export function missingObjects(objects: readonly ApiObject[], input: KnownObjects): ApiObject[] {
  const known = new Set(objects.map(idOf));
  const made: ApiObject[] = [];
  for (const object of objects) {
    if (isKind(object, AUTOSCALER) && !known.has(scaleTargetOf(object).id)) {
      const { kind, key } = scaleTargetOf(object);
      report(`${kind} ${key}, which ${AUTOSCALER} ${object.metadata.name} scales,`, object, input);
    }
    for (const wanted of referencesOf(object)) {
      if (!addIfNew(known, idOf(wanted))) continue;
      const { namespace, name } = wanted.metadata;
      const detail = isKind(wanted, 'PriorityClass') ? `, with priority ${wanted.value}` : '';
      report(`${wanted.kind} ${makeKey(namespace, name)}`, object, input, detail);
      made.push(wanted);
    }
  }
  for (const { what, detail, user, kind, name, fields } of missingStorage(objects)) {
    if (!addIfNew(known, `${kind}/${name}`)) continue;
    report(what, user, input, detail);
    const { annotations, ...rest } = fields;
    const wanted = stub(kind, undefined, name, rest);
    made.push({ ...wanted, metadata: { name, annotations: { ...wanted.metadata.annotations, ...annotations } } });
  }
  return input.assumeMissing ? made : [];
}

/**
 * Sorts out owner references that lead to no UID of the input. An owner that is there under another UID was replaced,
 * and the garbage collector will act. A controller that is there without a UID is yet to be made, and adopts.
 */
export function resolveOwners(
  objects: readonly ApiObject[],
  later: readonly ApiObject[],
  input: KnownObjects,
): Readonly<{ objects: ApiObject[]; assumedOwners: string[] }> {
  const uids = new Set(objects.map(({ metadata }) => metadata.uid));
  const byId = new Map(objects.map((object) => [idOf(object), object]));
  const assumed = new Set<string>();
  const keeps = (object: ApiObject, owner: OwnerReference): boolean => {
    if (uids.has(owner.uid) || assumed.has(owner.uid)) return true;
    const kind = kindOf(owner);
    const namesake =
      byId.get(`${kind}/${makeKey(object.metadata.namespace, owner.name)}`) ?? byId.get(`${kind}/${owner.name}`);
    if (namesake?.metadata.uid !== undefined) return true;
    if (namesake && owner.controller && podTemplateOf(namesake) && !['Job', 'CronJob'].includes(kind)) return false;
    assumed.add(owner.uid);
    if (!namesake)
      report(`${owner.kind} ${owner.name}, which owns ${object.kind} ${object.metadata.name},`, object, input);
    return true;
  };
  const resolved = objects.map((object) => {
    const owners = object.metadata.ownerReferences ?? [];
    const ownerReferences = owners.filter((owner) => keeps(object, owner));
    if (ownerReferences.length === owners.length) return object;
    return produce(object, ({ metadata }) => {
      metadata.ownerReferences = ownerReferences;
    });
  });
  for (const object of later) object.metadata.ownerReferences?.forEach((owner) => keeps(object, owner));
  return { objects: resolved, assumedOwners: input.assumeMissing ? [...assumed] : [] };
}
