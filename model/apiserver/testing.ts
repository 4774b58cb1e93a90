// An API server with no components around it, for tests.
import { DEFAULT_START } from '../objects/time.ts';
import { apiServerPolicies, handle } from './server.ts';
import { createStore } from './store.ts';
import { watchFrom } from './watch-from.ts';

export function apiServer({ settings = {}, policies = {} }: any = {}) {
  const config = { settings, policies: { apiServer: { ...apiServerPolicies, ...policies } } };
  const server = { store: createStore(), now: DEFAULT_START, config };
  let names = 0;
  const send = (request): any => handle(server, request, (prefix) => `${prefix}${names++}`);
  const at = ({ kind, metadata: { namespace, name } }) => ({ kind, key: namespace ? `${namespace}/${name}` : name });
  return Object.assign(server, {
    send,
    create: (object) => send({ verb: 'create', kind: object.kind, object }),
    get: (object, subresource?) => send({ verb: 'get', ...at(object), subresource }),
    update: (object, subresource?) => send({ verb: 'update', ...at(object), object, subresource }),
    patch: (object, patch, subresource?) =>
      send({ verb: 'patch', ...at(object), patchType: 'merge', patch, subresource }),
    remove: (object, options?) => send({ verb: 'delete', ...at(object), options }),
    bind: (object, node, uid?) => send({ verb: 'bind', ...at(object), node, uid }),
    evict: (object, options?) => send({ verb: 'evict', ...at(object), options }),
    /** The pod events after `object`'s version. */
    eventsAfter: (object, filter?): any[] =>
      (watchFrom(server, 'Pod', filter, object.metadata.resourceVersion) as any).value,
  });
}

export const UNFINISHED = {
  fieldSelector: ['Succeeded', 'Failed'].map((value) => ({ field: 'status.phase', operator: '!=' as const, value })),
};

export const withMetadata = (object, metadata) => ({ ...object, metadata: { ...object.metadata, ...metadata } });
