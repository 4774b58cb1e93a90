// Some controllers only follow the rest of the cluster. Most runs spend no stall and no fault on them, so that adding
// one does not make another component's race rarer.
import type { Config } from '../../model/environment/world.ts';
import { memoize } from '../../model/objects/memo.ts';

/** Those controllers, and the watches that they name. */
export const followerLanes = memoize(({ components }: Config): ReadonlySet<string> => {
  const lanes = new Set<string>();
  for (const [process, { controllers }] of components) {
    for (const { name, follower } of controllers) {
      if (follower) lanes.add(name);
      for (const kind of follower?.kinds ?? []) lanes.add(`${process} ${kind}`);
    }
  }
  return lanes;
});
