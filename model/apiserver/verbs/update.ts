// Update and patch, of an object or its status. Upstream: `Store.Update` and `BeforeUpdate` in apiserver/pkg/registry.
import { withDefaults } from '../../kinds/defaults/index.ts';
import { all } from '../../kinds/validation/errors.ts';
import { type FieldError, validateStatusUpdate, validateUpdate } from '../../kinds/validation/index.ts';
import { deepEqual } from '../../objects/equality.ts';
import { builtInKinds } from '../../objects/kinds.ts';
import { type ApiObject, type ObjectMeta, splitKey } from '../../objects/meta.ts';
import type { Pod } from '../../objects/pod.ts';
import { withParts } from '../../objects/shapes.ts';
import { mutate, refusalOf } from '../admission/index.ts';
import { type Attempt, isRefusal } from '../admission/plugin.ts';
import { clearsManagers, type Managers, managersAfterUpdate } from '../apply/managers.ts';
import { decodeObject, encodeObject } from '../codec.ts';
import { badRequest, conflict, invalid, notFound } from '../errors.ts';
import { applyPatch, PatchError, patchedFreely } from '../patch.ts';
import { type Failure, failure, type Reply, type Request, type Subresource, success } from '../requests.ts';
import type { ApiServer } from '../server.ts';
import { commit, getObject } from '../store.ts';
import { strategyOf } from '../strategies/index.ts';
import { serves, type Strategy } from '../strategies/strategy.ts';
import { create } from './create.ts';
import { finerErrors, ifInvalid } from './refusals.ts';
import { checkResize, FIRST_TO_RESIZE, onlyResized } from './resize.ts';
import { fromScale, scaleOf, wantedReplicas } from './scale.ts';
import { followUp, write } from './write.ts';

type Write = Extract<Request, { verb: 'update' | 'patch' }>;

/** What clients cannot change is taken from the stored object, or left for `errorsOf` to refuse. */
function keepSystemFields(sent: ObjectMeta, stored: ObjectMeta, generation: number | undefined): ObjectMeta {
  if (sent === stored && generation === stored.generation) return stored;
  return {
    name: stored.name,
    generateName: sent.generateName,
    namespace: stored.namespace,
    uid: sent.uid || stored.uid,
    resourceVersion: stored.resourceVersion,
    generation,
    creationTimestamp: stored.creationTimestamp,
    deletionTimestamp: stored.deletionTimestamp ?? sent.deletionTimestamp,
    deletionGracePeriodSeconds: sent.deletionGracePeriodSeconds ?? stored.deletionGracePeriodSeconds,
    labels: sent.labels,
    annotations: sent.annotations,
    ownerReferences: deepEqual(sent.ownerReferences, stored.ownerReferences)
      ? stored.ownerReferences
      : sent.ownerReferences,
    finalizers: sent.finalizers,
    managedFields: stored.managedFields,
  };
}

const IMMUTABLE = ['uid', 'deletionTimestamp', 'deletionGracePeriodSeconds'] as const;

function errorsOf(
  { config }: ApiServer,
  { kind, subresource }: Write,
  next: ApiObject,
  stored: ApiObject,
): readonly FieldError[] {
  const changed =
    next.metadata !== stored.metadata && IMMUTABLE.find((field) => next.metadata[field] !== stored.metadata[field]);
  if (changed) return [{ path: ['metadata', changed], message: 'field is immutable' }];
  if (subresource === 'resize') return checkResize(next as Pod, stored as Pod, config.policies.apiServer);
  return (subresource === 'status' ? validateStatusUpdate : validateUpdate)(kind, next, stored);
}

/** A write to the status leaves the spec alone, and any other write the status. */
function prepare(
  server: ApiServer,
  kind: string,
  strategy: Strategy,
  sent: ApiObject,
  stored: ApiObject,
  subresource: Subresource | undefined,
): ApiObject {
  let next =
    subresource === 'resize' ? onlyResized(sent as Pod, stored as Pod, server.config.policies.apiServer) : sent;
  let { generation } = stored.metadata;
  if (subresource === 'status') {
    if (next.spec !== stored.spec) next = { ...next, spec: stored.spec };
    next = strategy.prepareForStatusUpdate?.(next, stored, server) ?? next;
  } else {
    if (strategy.initialStatus && next.status !== stored.status) next = { ...next, status: stored.status };
    next = strategy.prepareForUpdate?.(next, stored, subresource) ?? next;
    if ((generation ?? strategy.countsFromFirstChange) && strategy.isNewGeneration?.(next, stored))
      generation = (generation ?? 0) + 1;
  }
  const metadata = keepSystemFields(next.metadata, stored.metadata, generation);
  return metadata === next.metadata ? next : withParts(kind, next, metadata, next.spec, next.status);
}

/** `applied` has the managers that an apply worked out. */
export function replace(
  server: ApiServer,
  request: Write,
  sent: ApiObject,
  stored: ApiObject,
  applied?: Readonly<{ managers: Managers | undefined }>,
): Reply<ApiObject> {
  const { kind, key, subresource } = request;
  const strategy = strategyOf(server, kind);
  const toStatus = subresource === 'status';
  const whole =
    toStatus && !sent.status && builtInKinds.has(kind) ? { ...sent, status: {} } : (strategy.decode?.(sent) ?? sent);
  const { decode, amendErrors } = server.config.policies.apiServer;
  const defaulted = decode(kind, withDefaults(kind, whole, stored));
  const attempt: Attempt = { verb: 'update', kind, subresource };
  const admitted = mutate(server, attempt, defaulted, stored);
  if (isRefusal(admitted)) return admitted;

  const { resourceVersion } = sent.metadata;
  if (resourceVersion && resourceVersion !== stored.metadata.resourceVersion) {
    if (!/^\d+$/.test(resourceVersion) && request.fieldManager !== undefined)
      return failure(500, '', `invalid resource version: ${resourceVersion}`);
    return conflict(
      kind,
      key,
      'the object has been modified; please apply your changes to the latest version and try again',
    );
  }
  if (!resourceVersion && strategy.needsResourceVersion) {
    return invalid(kind, key, [{ path: ['metadata', 'resourceVersion'], message: 'must be specified for an update' }]);
  }

  let next = prepare(server, kind, strategy, admitted, stored, subresource);
  const errors = all(errorsOf(server, request, next, stored), finerErrors(server, request, sent, stored));
  const refusal =
    ifInvalid(kind, key, amendErrors(errors, kind, next, stored)) ??
    (strategy.validate && ifInvalid(kind, key, strategy.validate(next, stored))) ??
    refusalOf(server, attempt, next, stored);
  if (refusal) return refusal;
  if (applied ?? stored.metadata.managedFields) {
    const cleared = !subresource && clearsManagers(sent);
    const managedFields =
      applied || cleared ? applied?.managers : managersAfterUpdate(request, strategy, admitted, stored);
    next = { ...next, metadata: { ...next.metadata, managedFields } };
  }

  const isDue = stored.metadata.deletionTimestamp && !stored.metadata.deletionGracePeriodSeconds;
  if (isDue && !next.metadata.finalizers && !strategy.finalization?.isPending(next)) {
    // The last finalizer is gone. This write is never stored, so watchers see the object leave with the finalizer.
    commit(server.store, kind, key, undefined);
    return success(next);
  }
  if (request.fieldManager === undefined) next = strategy.followUp?.(next, server) ?? next;
  if (deepEqual(next, stored)) return success(stored);
  next = write(server.store, kind, key, next);
  followUp(server, kind, strategy, next);
  return success(next);
}

function patched(
  server: ApiServer,
  request: Extract<Write, { verb: 'patch' }>,
  current: ApiObject,
): ApiObject | Failure {
  const { kind, patchType, patch } = request;
  try {
    if (request.fieldManager === undefined) return applyPatch(current, patchType, patch);
    const seen = request.subresource === 'scale' ? current : encodeObject(server, kind, current, request.apiVersion);
    const result = patchedFreely(seen, patchType, patch);
    // A strategic patch is read into the type that the path names, whatever other it names itself.
    const isKept = (field: 'apiVersion' | 'kind'): boolean =>
      (result[field] || seen[field]) === seen[field] ||
      (patchType === 'strategic' && typeof result[field] === 'string');
    const retyped = (['apiVersion', 'kind'] as const).find((field) => !isKept(field));
    if (retyped) return invalid(kind, request.key, [{ path: [retyped], message: `must be ${seen[retyped]}` }]);
    return decodeObject(server, request, { ...result, apiVersion: seen.apiVersion, kind: seen.kind }, current);
  } catch (error) {
    if (!(error instanceof PatchError)) throw error;
    if (error.malformed) return badRequest(error.message);
    return request.patchType === 'json' ? failure(422, 'Invalid', error.message) : failure(500, '', error.message);
  }
}

export function wrongTarget(key: string, { name, namespace }: ObjectMeta): Failure | undefined {
  const url = splitKey(key);
  if (name !== url.name)
    return badRequest(`the name of the object (${name}) does not match the name on the URL (${url.name})`);
  if (!namespace || !url.namespace || namespace === url.namespace) return undefined;
  return badRequest('the namespace of the object does not match the namespace on the URL');
}

function wrongUid({ kind, key }: Write, uid: string, stored = ''): Failure {
  return conflict(kind, key, `Precondition failed: UID in precondition: ${uid}, UID in object meta: ${stored}`);
}

function updateMissing(server: ApiServer, request: Write): Reply {
  const { kind, key, subresource } = request;
  if (request.verb === 'patch') return notFound(kind, key);
  const { metadata } = request.object;
  const misdirected = wrongTarget(key, metadata);
  if (misdirected) return misdirected;
  const creates = !subresource && strategyOf(server, kind).createsOnUpdate;
  if (metadata.uid && (creates || server.config.policies.apiServer.checksUidOfMissing))
    return wrongUid(request, metadata.uid);
  if (!creates) return notFound(kind, key);
  return create(server, request, { ...request.object, metadata: { ...metadata, resourceVersion: undefined } }, String);
}

function rescale(server: ApiServer, request: Write, scale: ApiObject, stored: ApiObject): Reply {
  const { scalePaths } = strategyOf(server, request.kind);
  const next = fromScale(scale, stored, scalePaths);
  if (wantedReplicas(scale) < 0)
    return invalid('Scale', request.key, [{ path: ['spec', 'replicas'], message: 'must be 0 or more' }]);
  const { uid } = scale.metadata;
  // Only the built-in kinds look at a patched Scale's UID.
  if (!scalePaths && uid && uid !== stored.metadata.uid) return wrongUid(request, uid, stored.metadata.uid);
  const reply = replace(server, request, next, stored);
  return reply.ok ? success(scaleOf(reply.value, scalePaths)) : reply;
}

export function update(server: ApiServer, request: Write): Reply {
  const { kind, key, subresource } = request;
  if (subresource && !serves(strategyOf(server, kind), subresource)) return notFound(kind, key);
  if (subresource === 'resize' && server.config.policies.apiServer.minor < FIRST_TO_RESIZE) return notFound(kind, key);
  if (request.verb === 'patch' && request.patchType === 'strategic' && !builtInKinds.has(kind)) {
    return failure(415, 'UnsupportedMediaType', 'a custom resource takes no strategic merge patch');
  }
  if (request.verb === 'patch' && request.force !== undefined)
    return invalid('PatchOptions', '', [{ path: ['force'], message: 'may not be specified for non-apply patch' }]);
  const stored = getObject(server.store, kind, key);
  if (!stored) return updateMissing(server, request);
  const toScale = subresource === 'scale';

  const sent =
    request.verb === 'update'
      ? request.object
      : patched(server, request, toScale ? scaleOf(stored, strategyOf(server, kind).scalePaths) : stored);
  if (isRefusal(sent)) return sent;
  const { name, namespace, uid } = sent.metadata;
  const elsewhere = name !== stored.metadata.name || namespace !== stored.metadata.namespace;
  const misdirected = elsewhere && wrongTarget(key, sent.metadata);
  if (misdirected) return misdirected;
  // In a patch a wrong UID is no precondition, but an attempt to change it.
  if (uid && uid !== stored.metadata.uid && request.verb === 'update')
    return wrongUid(request, uid, stored.metadata.uid);
  return (toScale ? rescale : replace)(server, request, sent, stored);
}
