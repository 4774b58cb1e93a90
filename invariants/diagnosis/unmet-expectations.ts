import { controlledBy } from '../../model/apiserver/ownership.ts';
import type { Expectations } from '../../model/client/expectations.ts';
import type { World } from '../../model/environment/world.ts';
import { type ApiObject, keyOf } from '../../model/objects/meta.ts';
import { plural } from '../wording.ts';

/** What the controller of a workload's pods still waits for, as a predicate. */
export function unmetExpectations({ store, workQueues }: World, workload: ApiObject): string | undefined {
  for (const owner of workload.kind === 'Deployment' ? controlledBy(store, 'ReplicaSet', workload) : [workload]) {
    const memory = workQueues.get(`${owner.kind.toLowerCase()}-controller`)?.memory as
      { expectations?: Expectations } | undefined;
    const creates = memory?.expectations?.get(keyOf(owner))?.creates ?? 0;
    if (creates > 0) return `still expects to see ${plural(creates, 'new pod')} that no event will show as its own`;
  }
  return undefined;
}
