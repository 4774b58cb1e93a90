// `kubectl apply`.
import { send } from '../../client/cluster.ts';
import { idOf, kindOf } from '../../objects/kinds.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { USER, type World } from '../world.ts';

export function applyObject(world: World, object: ApiObject): void {
  world.applied.set(idOf(object), object);
  send(world, USER, { verb: 'create', kind: kindOf(object), object });
}
