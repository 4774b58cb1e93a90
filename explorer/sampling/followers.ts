// Some controllers only follow the rest of the cluster. Most runs spend no stall and no fault on them, so that adding
// one does not make another component's race rarer.
import { LOAD_BALANCER_CONTROLLER } from '../../model/controllers/cloud/load-balancers.ts';
import { ENDPOINT_SLICE_CONTROLLER } from '../../model/controllers/endpoints/endpoint-slices.ts';
import { ENDPOINTS_CONTROLLER } from '../../model/controllers/endpoints/endpoints.ts';
import type { Config } from '../../model/environment/world.ts';
import { memoize } from '../../model/objects/memo.ts';

/** The controllers whose writes no other component needs, each with the watches that matter to it alone. */
const FOLLOWERS: ReadonlyMap<string, readonly string[]> = new Map([
  [ENDPOINTS_CONTROLLER, ['Service', 'Endpoints']],
  [ENDPOINT_SLICE_CONTROLLER, ['Service', 'EndpointSlice']],
  [LOAD_BALANCER_CONTROLLER, ['Service']],
]);

export function isFollower(controller: string | undefined): boolean {
  return controller !== undefined && FOLLOWERS.has(controller);
}

/** The lanes of those controllers and watches. */
export const followerLanes = memoize(({ components }: Config): ReadonlySet<string> => {
  const lanes = new Set<string>();
  for (const [process, { controllers }] of components) {
    for (const { name } of controllers) {
      if (isFollower(name)) lanes.add(name);
      for (const kind of FOLLOWERS.get(name) ?? []) lanes.add(`${process} ${kind}`);
    }
  }
  return lanes;
});
