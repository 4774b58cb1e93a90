// The caches that the page sets beside the store. A user's controller keeps its own out of the model's sight, so for
// that the page goes by what it was last told: by a watch, which may since have ended, or by a list.
import type { Informer } from '../../model/client/informer.ts';
import { isUserController, USER_CONTROLLER } from '../../model/client/user-controller.ts';
import type { World } from '../../model/environment/world.ts';
import { type ApiObject, keyOf } from '../../model/objects/meta.ts';
import { createTable, put } from '../../model/objects/table.ts';

export type Cache = Pick<Informer, 'process' | 'kind' | 'filter' | 'cache'> &
  Partial<Pick<Informer, 'pending' | 'broken'>>;

export class HeldCaches {
  /** Those that are not tied to one node. */
  all: readonly Cache[] = [];
  /** By kind. */
  private readonly told = new Map<string, Cache>();

  /** Returns whether any cache came or went in this step. */
  observe({ watchers, facts }: World): boolean {
    let restarted = false;
    for (const fact of facts) {
      if (fact.type === 'started' || fact.type === 'stopped') restarted = true;
      if (fact.type === 'controller-ran' && fact.occasion === 'start') this.told.clear();
      if (fact.type !== 'request' || fact.actor !== USER_CONTROLLER || fact.fate) continue;
      const { request, reply } = fact;
      if (request.verb !== 'list' || !reply.ok) continue;
      const cache = createTable();
      for (const object of reply.value as ApiObject[]) put(cache, keyOf(object), object);
      this.told.set(request.kind, { process: USER_CONTROLLER, kind: request.kind, filter: request.filter, cache });
    }
    const live = [...watchers.values()].flatMap(({ all }) => all);
    const watched = live.filter(({ process }) => isUserController(process));
    for (const informer of watched) this.told.set(informer.kind, informer);

    const before = this.all;
    this.all = [...live, ...[...this.told.values()].filter(({ kind }) => !watched.some((each) => each.kind === kind))];
    return restarted || before.length !== this.all.length || before.some((cache, index) => cache !== this.all[index]);
  }
}
