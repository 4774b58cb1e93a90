// The input is stored before the controller runs, so its objects meet the controller's webhooks late, once those are up.
import { isRefusal } from '../../model/apiserver/admission/plugin.ts';
import {
  isFailedCall,
  mutatingWebhooks,
  type Review,
  validatingWebhooks,
} from '../../model/apiserver/admission/webhooks.ts';
import { getObject } from '../../model/apiserver/store.ts';
import { send } from '../../model/client/cluster.ts';
import type { World } from '../../model/environment/world.ts';
import { deepEqual } from '../../model/objects/equality.ts';
import { kindOf } from '../../model/objects/kinds.ts';
import { type ApiObject, keyOf } from '../../model/objects/meta.ts';

/** Runs admission with the controller's answers. */
export type Asking = <T>(admit: () => T) => Promise<T>;

export interface Denial {
  readonly object: ApiObject;
  readonly message: string;
  /** A webhook that looks for duplicates finds the object itself, and denies its creation. It would allow an update. */
  readonly isCertain: boolean;
}

/** `object` is as the mutating webhooks left it. */
function admit(world: World, given: ApiObject, previous?: ApiObject): { object: ApiObject; denial?: string } {
  const attempt = { verb: previous ? 'update' : 'create', kind: kindOf(given) } as Review['attempt'];
  const mutated = mutatingWebhooks.mutate?.(given, previous, world, attempt) ?? given;
  const object = isRefusal(mutated) ? given : mutated;
  const refusal = isRefusal(mutated) ? mutated : validatingWebhooks.validate?.(object, previous, world, attempt);
  return { object, denial: refusal && !isFailedCall(refusal) ? refusal.message : undefined };
}

/** Stores the mutations. What is denied stays, as the controller may have acted on it already. */
export async function admitInput(world: World, asking: Asking): Promise<Denial[]> {
  const denials: Denial[] = [];
  for (const given of world.config.scenario.objects) {
    const kind = kindOf(given);
    const key = keyOf(given);
    const stored = getObject(world.store, kind, key);
    if (!stored || kind === 'Node') continue;
    const { object, denial } = await asking(() => admit(world, stored));
    if (denial !== undefined) {
      const again = await asking(() => admit(world, stored, stored));
      denials.push({ object, message: denial, isCertain: again.denial !== undefined });
    }
    if (!deepEqual(object, stored)) send(world, 'admission', { verb: 'update', kind, key, object });
  }
  return denials;
}
