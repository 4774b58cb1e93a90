// A request of the model as RBAC sees it, for a client that speaks no HTTP.
import type { Request } from '../../model/apiserver/requests.ts';
import type { World } from '../../model/environment/world.ts';
import { apiGroup } from '../../model/objects/kinds.ts';
import { splitKey } from '../../model/objects/meta.ts';
import type { Attributes } from '../http/backend.ts';
import { kindsServedBy } from './server.ts';

export function accessOf(world: World, request: Request): Attributes {
  const { apiVersion = '', plural = request.kind } = kindsServedBy(world).get(request.kind) ?? {};
  const place =
    request.verb === 'list'
      ? { namespace: request.filter?.namespace }
      : request.verb === 'create'
        ? { namespace: request.object.metadata.namespace }
        : splitKey(request.key);
  const subresource = 'subresource' in request ? request.subresource : undefined;
  return { verb: request.verb, group: apiGroup(apiVersion), resource: plural, subresource, ...place };
}
