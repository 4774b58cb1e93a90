// The server's side of the HTTP API: requests come in as the model's, and its replies go out.
import { decode } from '../../manifests/objects/decode.ts';
import { badRequest } from '../../model/apiserver/errors.ts';
import {
  type DeleteOptions,
  failure,
  type Failure,
  type PatchType,
  type Reply,
  type Request,
} from '../../model/apiserver/requests.ts';
import { getObject, type Store } from '../../model/apiserver/store.ts';
import { kindDefinitions } from '../../model/kinds/index.ts';
import { formatPath } from '../../model/kinds/validation/errors.ts';
import { isRecord, withoutNulls } from '../../model/objects/edit.ts';
import { apiGroup, builtInKinds } from '../../model/objects/kinds.ts';
import { type ApiObject, makeKey } from '../../model/objects/meta.ts';
import { typeOfKind } from '../../model/objects/schema/types.ts';
import { parseFieldSelector, parseLabelSelector } from '../../model/objects/selector-syntax.ts';
import {
  type HttpRequest,
  type HttpResponse,
  infoOf,
  objectFromHttp,
  PATCH_TYPES,
  type ServedKinds,
  type WatchRequest,
} from './http.ts';

const RESOURCE_PATH =
  /^\/(?:api|apis\/([^/]+))\/[^/]+(?:\/namespaces\/([^/]+)(?=\/(?!status$|finalize$)))?\/([^/]+)(?:\/([^/]+)(?:\/([^/]+))?)?\/?$/;

const NO_SUCH_RESOURCE = failure(404, 'NotFound', 'the server could not find the requested resource');

function listFromHttp(
  kind: string,
  namespace: string | undefined,
  query: URLSearchParams,
): Request | WatchRequest | Failure {
  const labelSelector = parseLabelSelector(query.get('labelSelector') ?? '');
  const fieldSelector = parseFieldSelector(query.get('fieldSelector') ?? '');
  if (typeof labelSelector === 'string') return badRequest(labelSelector);
  if (typeof fieldSelector === 'string') return badRequest(fieldSelector);
  const filter = {
    namespace,
    labelSelector: (labelSelector.matchLabels ?? labelSelector.matchExpressions) && labelSelector,
    fieldSelector: fieldSelector.length > 0 ? fieldSelector : undefined,
  };
  if (!['true', '1'].includes(query.get('watch') ?? '')) {
    if (query.get('resourceVersionMatch') !== 'Exact') return { verb: 'list', kind, filter };
    const version = query.get('resourceVersion') ?? '';
    if (!/^[1-9]\d*$/.test(version)) return badRequest('resourceVersionMatch=Exact needs a resourceVersion above 0');
    return { verb: 'list', kind, filter, asOf: Number(version), exact: true };
  }
  return { verb: 'watch', kind, filter, resourceVersion: query.get('resourceVersion') || undefined };
}

function deleteOptions(body: unknown, query?: URLSearchParams): DeleteOptions {
  const given = (isRecord(body) ? body : {}) as DeleteOptions;
  const grace = given.gracePeriodSeconds ?? query?.get('gracePeriodSeconds') ?? undefined;
  return {
    gracePeriodSeconds: grace === undefined ? undefined : Number(grace),
    propagationPolicy: given.propagationPolicy ?? (query?.get('propagationPolicy') as 'Orphan' | null) ?? undefined,
    preconditions: given.preconditions,
  };
}

/** Go cannot decode a field of the wrong type, and the model's components trust the types of what is stored. */
function typeRefusal(
  { method, contentType, body }: HttpRequest,
  kind: string,
  subresource = 'status',
): Failure | undefined {
  if (!isRecord(body) || method === 'DELETE' || subresource !== 'status') return undefined;
  const typed = typeOfKind(kind);
  const [error] = decode(withoutNulls(body), typed).errors;
  // A strategic patch has directives where values would be.
  if (!error || error.path.some((part) => String(part).startsWith('$'))) return undefined;
  const message = `${kind} cannot be decoded: ${formatPath(error.path)}: ${error.message}`;
  if (method !== 'PATCH') return badRequest(message);
  return contentType?.startsWith(PATCH_TYPES.apply) ? failure(500, '', message) : failure(422, 'Invalid', message);
}

/** What a client asked for, or the refusal for what is no request to a served kind. Any version of a group is taken. */
export function requestFromHttp(
  http: HttpRequest,
  kinds: ServedKinds = builtInKinds,
): Request | WatchRequest | Failure {
  const { method, body } = http;
  const { pathname, searchParams } = new URL(http.path, 'http://localhost');
  const [, group = '', namespace, plural, escaped, subresource] = RESOURCE_PATH.exec(pathname) ?? [];
  const [kind, info] =
    [...kinds].find(([, each]) => each.plural === plural && apiGroup(each.apiVersion) === group) ?? [];
  if (!kind || !info) return NO_SUCH_RESOURCE;
  const refusal = failure(405, 'MethodNotAllowed', `the server does not allow ${method} on the requested resource`);

  const sent = isRecord(body) && isRecord(body.metadata) ? (body as ApiObject) : undefined;
  if (!sent && (method === 'POST' || method === 'PUT')) return badRequest('the body is not an object with metadata');
  if (namespace && (sent?.metadata.namespace || namespace) !== namespace) {
    return badRequest('the namespace of the provided object does not match the namespace sent on the request');
  }
  const object = sent && {
    ...(subresource === 'scale' ? sent : objectFromHttp(kind, sent, kinds)),
    metadata: { ...sent.metadata, name: sent.metadata.name ?? '', namespace },
  };
  const undecodable = typeRefusal(http, kind, subresource);
  if (undecodable) return undecodable;
  const named = searchParams.get('fieldManager') || undefined;
  const fieldManager = named ?? (http.userAgent?.split('/')[0] || 'unknown');
  if (escaped === undefined) {
    if (method === 'GET') return listFromHttp(kind, namespace, searchParams);
    return method === 'POST' && object ? { verb: 'create', kind, object, fieldManager } : refusal;
  }

  const key = makeKey(namespace, escaped.replace(/%3A/gi, ':'));
  if (kind === 'Pod' && method === 'POST') {
    const { target, deleteOptions: options } = body as { target?: { name?: string }; deleteOptions?: unknown };
    if (subresource === 'binding')
      return { verb: 'bind', kind, key, node: target?.name ?? '', uid: sent?.metadata.uid };
    if (subresource === 'eviction') return { verb: 'evict', kind, key, options: deleteOptions(options) };
  }
  if (subresource !== undefined && subresource !== 'status' && subresource !== 'scale') return NO_SUCH_RESOURCE;
  if (method === 'GET') return { verb: 'get', kind, key, subresource };
  if (method === 'PUT' && object) return { verb: 'update', kind, key, object, subresource, fieldManager };
  if (method === 'DELETE' && !subresource)
    return { verb: 'delete', kind, key, options: deleteOptions(body, searchParams) };
  if (method !== 'PATCH') return refusal;
  const patchType = (Object.keys(PATCH_TYPES) as PatchType[]).find((each) =>
    http.contentType?.startsWith(PATCH_TYPES[each]),
  );
  if (!patchType) return failure(415, 'UnsupportedMediaType', `a patch of type ${http.contentType} is not supported`);
  const force = searchParams.has('force') ? !/^(0|false)$/i.test(searchParams.get('force') ?? '') : undefined;
  // An apply must name its manager itself.
  const authorship = { fieldManager: patchType === 'apply' ? named : fieldManager, force };
  return { verb: 'patch', kind, key, patchType, patch: body, subresource, ...authorship };
}

export function failureToHttp({ code, reason, message }: Failure): HttpResponse {
  return { code, body: { apiVersion: 'v1', kind: 'Status', metadata: {}, status: 'Failure', message, reason, code } };
}

/** `store` is as the request left it. */
export function replyToHttp(
  request: Request,
  reply: Reply,
  store: Store,
  kinds: ServedKinds = builtInKinds,
): HttpResponse {
  if (!reply.ok) return failureToHttp(reply);
  const { code, value } = reply;
  const gone = request.verb === 'delete' && !getObject(store, request.kind, request.key);
  if (
    request.verb === 'bind' ||
    request.verb === 'evict' ||
    (gone && !kindDefinitions.get(request.kind)?.returnedWhenDeleted)
  ) {
    return { code, body: { apiVersion: 'v1', kind: 'Status', metadata: {}, status: 'Success', code } };
  }
  if (request.verb !== 'list') return { code, body: value };
  const { apiVersion, kind } = infoOf(kinds, request.kind);
  const metadata = { resourceVersion: String(request.asOf ?? store.revision) };
  return { code, body: { apiVersion, kind: `${kind}List`, metadata, items: value } };
}
