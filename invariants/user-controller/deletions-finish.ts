import { USER_CONTROLLER } from '../../model/client/user-controller.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { isTerminating } from '../../model/objects/meta.ts';
import type { Property } from '../property.ts';
import { describeId } from '../wording.ts';
import { hasController } from './process.ts';

const BUILT_IN = /^(orphan|foregroundDeletion)$|(^|\.)(kubernetes|k8s)\.io(\/|$)/;

/** The state is the finalizers that the controller has added or removed. */
export const deletionsFinish: Property<Set<string>> = {
  id: 'deletions-finish',
  summary: 'At rest, no deleted object still waits for a finalizer of your controller.',
  explanation:
    "A finalizer is your controller's if it has added or removed it anywhere in the run. The search deletes no custom " +
    "resource by itself, so give it a step such as `--do 'delete web/shop'`.",
  applies: hasController,
  state: () => new Set(),
  on: {
    write({ actor, change: { previous, next } }, { state, exercised }) {
      const before = previous?.metadata.finalizers ?? [];
      if (next && isTerminating(next) && before.some((name) => state.has(name))) exercised();
      // Kubernetes adds finalizers of its own to what is created or deleted, and they carry its names.
      if (actor !== USER_CONTROLLER) return undefined;
      const after = next?.metadata.finalizers ?? [];
      for (const name of [...before, ...after])
        if (before.includes(name) !== after.includes(name) && !BUILT_IN.test(name)) state.add(name);
      return undefined;
    },
  },
  atRest({ world, state }) {
    if (state.size === 0) return undefined;
    const objects = [...world.store.tables.values()].flatMap((table) => [...table.objects.values()]);
    return objects.filter(isTerminating).flatMap((object) => {
      const finalizer = object.metadata.finalizers?.find((name) => state.has(name));
      if (finalizer === undefined) return [];
      return {
        cause: finalizer,
        message: `${describeId(idOf(object))} is deleted, but stays for ever: the controller never removes its finalizer ${finalizer}.`,
        remedy: 'Make each step of the clean-up safe to repeat, take 404 for done, and retry when a request fails.',
        object: object.metadata.generateName ? undefined : idOf(object),
        involved: [idOf(object)],
        witness: USER_CONTROLLER,
      };
    });
  },
};
