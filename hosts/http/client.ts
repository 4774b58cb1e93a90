// The client's side of the HTTP API: the model's requests go out, and the replies come back.
import { isRecord } from '../../model/objects/edit.ts';
import { failure, type Filter, type Reply, type Request, success } from '../../model/apiserver/requests.ts';
import { builtInKinds, type KindInfo } from '../../model/objects/kinds.ts';
import { type ApiObject, splitKey } from '../../model/objects/meta.ts';
import { formatFieldSelector, formatLabelSelector } from '../../model/objects/selector-syntax.ts';
import {
  type HttpRequest,
  type HttpResponse,
  infoOf,
  objectFromHttp,
  PATCH_TYPES,
  type ServedKinds,
  type WatchRequest,
} from './http.ts';

function collectionPath({ apiVersion, plural, namespaced }: KindInfo, namespace: string | undefined): string {
  const scope = namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}${scope}/${plural}`;
}

function listPath(info: KindInfo, filter: Filter = {}, more: Record<string, string> = {}): string {
  const query = new URLSearchParams(more);
  if (filter.labelSelector) query.set('labelSelector', formatLabelSelector(filter.labelSelector));
  if (filter.fieldSelector) query.set('fieldSelector', formatFieldSelector(filter.fieldSelector));
  return collectionPath(info, filter.namespace) + (query.size > 0 ? `?${query.toString()}` : '');
}

export function toHttp(request: Request | WatchRequest, kinds: ServedKinds = builtInKinds): HttpRequest {
  const http = anonymousHttp(request, kinds);
  if (request.verb === 'watch') return http;
  const query = new URLSearchParams();
  if (request.fieldManager) query.set('fieldManager', request.fieldManager);
  if (request.force !== undefined) query.set('force', String(request.force));
  return query.size > 0 ? { ...http, path: `${http.path}?${query.toString()}` } : http;
}

function anonymousHttp(request: Request | WatchRequest, kinds: ServedKinds): HttpRequest {
  const info = infoOf(kinds, request.kind);
  const json = (method: string, path: string, body: unknown): HttpRequest => ({
    method,
    path,
    contentType: 'application/json',
    body,
  });
  if (request.verb === 'list') return { method: 'GET', path: listPath(info, request.filter) };
  if (request.verb === 'watch') {
    const query = { watch: 'true', resourceVersion: request.resourceVersion ?? '0' };
    return { method: 'GET', path: listPath(info, request.filter, query) };
  }
  if (request.verb === 'create') {
    const path = collectionPath(info, request.object.metadata.namespace ?? 'default');
    return json('POST', path, { ...request.object, apiVersion: info.apiVersion });
  }

  const { namespace, name } = splitKey(request.key);
  const subresource = 'subresource' in request ? request.subresource : undefined;
  const path = `${collectionPath(info, namespace)}/${encodeURIComponent(name)}${subresource ? `/${subresource}` : ''}`;
  switch (request.verb) {
    case 'get':
      return { method: 'GET', path };
    case 'update':
      return json(
        'PUT',
        path,
        subresource === 'scale' ? request.object : { ...request.object, apiVersion: info.apiVersion },
      );
    case 'patch':
      return { method: 'PATCH', path, contentType: PATCH_TYPES[request.patchType], body: request.patch };
    case 'delete':
      return json('DELETE', path, { apiVersion: 'v1', kind: 'DeleteOptions', ...request.options });
    case 'bind':
      return json('POST', `${path}/binding`, {
        apiVersion: 'v1',
        kind: 'Binding',
        metadata: { name, namespace, uid: request.uid },
        target: { kind: 'Node', name: request.node },
      });
    case 'evict':
      return json('POST', `${path}/eviction`, {
        apiVersion: infoOf(kinds, 'PodDisruptionBudget').apiVersion,
        kind: 'Eviction',
        metadata: { name, namespace },
        deleteOptions: request.options,
      });
  }
}

/** A bind, an eviction and most deletes that finish at once answer with a `Status`, which is passed on as the value. */
export function replyFromHttp(
  request: Request,
  { code, body }: HttpResponse,
  kinds: ServedKinds = builtInKinds,
): Reply {
  const fields = isRecord(body) ? body : { message: body };
  if (code >= 300) return failure(code, String(fields.reason ?? ''), String(fields.message ?? ''));
  if (fields.kind === 'Status' || fields.kind === 'Scale') return success(body, code);
  const convert = (object: unknown): ApiObject => objectFromHttp(request.kind, object, kinds);
  return success(request.verb === 'list' ? ((fields.items ?? []) as unknown[]).map(convert) : convert(body), code);
}
