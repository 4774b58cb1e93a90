// `kubectl replace`. Upstream: kubectl/pkg/cmd/replace.
import type { DeleteOptions } from '../../apiserver/requests.ts';
import { getObject } from '../../apiserver/store.ts';
import { api } from '../../client/api.ts';
import { send } from '../../client/cluster.ts';
import { type Controller, watch } from '../../client/controller.ts';
import { idOf, kindOf } from '../../objects/kinds.ts';
import { type ApiObject, keyOf } from '../../objects/meta.ts';
import { USER, type World } from '../world.ts';
import { asManifest, createObject } from './apply.ts';
import { type Command, startCommand } from './kubectl.ts';
import { ask } from './requests.ts';

/** Waits until nothing has the object's name, and then creates it. */
function recreator(object: ApiObject): Controller<Command, Command> {
  const kind = kindOf(object);
  const key = keyOf(object);
  const id = idOf(object);
  return {
    name: 'kubectl',
    watches: [
      watch<string, Command>(kind, {
        delete: (gone, context) => void (keyOf(gone) === key && !context.memory.ended && context.enqueue(key)),
      }),
    ],
    memory: (command) => command,
    *sync(_key, sync) {
      if ((yield* api.get(kind, key)).ok) return;
      const reply = yield* api.create(object);
      sync.use((context) => void (context.memory.ended = true));
      if (reply.ok) return;
      const { code, message } = reply;
      sync.record({ type: 'operation-failed', object: id, refusal: { reason: 'server', code, message } });
    },
  };
}

export function replaceObject(world: World, given: ApiObject, force: DeleteOptions | undefined): void {
  const object = asManifest(given);
  const kind = kindOf(object);
  const key = keyOf(object);
  const id = idOf(object);
  if (!force) {
    const live = ask(world, { verb: 'get', kind, key });
    const metadata = { ...object.metadata, resourceVersion: live?.metadata.resourceVersion };
    // The last-applied configuration is an annotation, which goes with the rest of the old object.
    if (live && ask(world, { verb: 'update', kind, key, object: { ...object, metadata } })) world.applied.delete(id);
    return;
  }
  world.applied.delete(id);
  send(world, USER, { verb: 'delete', kind, key, options: force });
  if (!getObject(world.store, kind, key)) return void createObject(world, object);
  const component = { controllers: [recreator(object) as Controller] };
  startCommand(world, id, component, { by: 'line', ended: false, progressAt: world.now });
}
