// The controllers of endpoints skip a write when their cache says that it is not needed, so they must know of every write.
import type { FactOf } from '../../model/client/facts.ts';
import { ENDPOINT_SLICE_CONTROLLER, managedFor } from '../../model/controllers/endpoints/endpoint-slices.ts';
import { ENDPOINTS_CONTROLLER } from '../../model/controllers/endpoints/endpoints.ts';
import type { World } from '../../model/environment/world.ts';
import { keyOf } from '../../model/objects/meta.ts';
import type { EndpointSlice } from '../../model/objects/service.ts';
import { type Assumption, isAmong, metFault } from '../assumptions.ts';

type Request = FactOf<'request'>;

/** Broken for `Kind/serviceKey` by a write to a Service's Endpoints or slices that passes the test. */
function brokenByWrite(
  test: (fact: Request, world: World) => boolean,
): Omit<Assumption<Set<string>>, 'id' | 'summary'> {
  return {
    state: () => new Set(),
    on: {
      request(fact, { world, state }) {
        const { request, reply } = fact;
        const { kind, verb } = request;
        if ((kind !== 'Endpoints' && kind !== 'EndpointSlice') || verb === 'get' || verb === 'list') return undefined;
        if (!test(fact, world)) return undefined;
        const object = ('object' in request ? request.object : reply.ok ? reply.value : undefined) as
          EndpointSlice | undefined;
        const key = object && (kind === 'Endpoints' ? keyOf(object) : managedFor(object));
        if (key) state.add(`${kind}/${key}`);
        return undefined;
      },
    },
    isBroken: isAmong,
  };
}

export const repliesArrive: Assumption<Set<string>> = {
  id: 'replies-arrive',
  summary: 'A controller learns whether its write was made.',
  ...brokenByWrite((fact, world) => metFault(fact, 'replies-arrive', world)),
};

export const soleWriter: Assumption<Set<string>> = {
  id: 'sole-writer',
  summary: "Only their controllers write a Service's endpoints, and admission lets them.",
  ...brokenByWrite(({ actor, reply, fate }) => {
    const isRefused = !reply.ok && !fate && reply.code !== 404 && reply.code !== 409;
    return isRefused || (actor !== ENDPOINTS_CONTROLLER && actor !== ENDPOINT_SLICE_CONTROLLER);
  }),
};
