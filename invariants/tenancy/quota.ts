// What a ResourceQuota promises, and what it does not.
import { servedKind, servedKinds } from '../../model/apiserver/served-kinds.ts';
import { listObjects } from '../../model/apiserver/store.ts';
import { CONTROLLER_MANAGER } from '../../model/controllers/manager.ts';
import { QUOTA_CONTROLLER } from '../../model/controllers/resource-quota.ts';
import { allObjects } from '../../model/environment/scenario.ts';
import type { World } from '../../model/environment/world.ts';
import { deepEqual } from '../../model/objects/equality.ts';
import { idOf } from '../../model/objects/kinds.ts';
import type { Amounts } from '../../model/objects/quantity.ts';
import { covers, formatQuota, quotaAmount, recount, usageOf } from '../../model/objects/quota.ts';
import type { ResourceQuota } from '../../model/objects/tenancy.ts';
import type { Property } from '../property.ts';
import { describeId } from '../wording.ts';

const applies: Property['applies'] = (scenario) => allObjects(scenario).some(({ kind }) => kind === 'ResourceQuota');

function trueUse(quota: ResourceQuota, { store, now }: World): Amounts {
  return recount(quota, servedKinds(store), (kind) => listObjects(store, kind), now);
}

export const quotaRespected: Property = {
  id: 'quota-respected',
  summary: 'No new object takes a namespace over its ResourceQuota.',
  explanation:
    "Judged at each create, against what the namespace really holds. Admission only looks at the quota's status, and " +
    'the quota controller can overwrite that with a count from a cache that lacks the newest objects. So stock ' +
    'Kubernetes breaks this, no manifest can prevent it, and it is off by default. A limit that the status does not ' +
    'show yet is not judged.',
  remedy: 'Do not use a quota to keep two pods from running at once: it can be overrun for a while.',
  offByDefault: true,
  applies,
  on: {
    write({ change: { kind, previous, next } }, { world, exercised }) {
      const info = previous ? undefined : servedKind(world.store, kind);
      if (!info || !next) return undefined;
      return listObjects(world.store, 'ResourceQuota').flatMap((quota) => {
        const hard = quota.status?.hard;
        if (!hard || !covers(quota, next)) return [];
        const added = usageOf(info, next, world.now);
        const raised = Object.keys(hard).filter((name) => added[name]);
        if (raised.length === 0) return [];
        exercised();
        const used = trueUse(quota, world);
        const over = raised.find((name) => (used[name] ?? 0) > quotaAmount(name, hard[name]));
        if (over === undefined) return [];
        return {
          cause: 'exceeded',
          message:
            `${describeId(idOf(next))} is admitted and takes ${over} to ${formatQuota(over, used[over] ?? 0)}, where ` +
            `${describeId(idOf(quota))} allows ${hard[over]}: its status counts only ${quota.status?.used?.[over]}.`,
          object: idOf(quota),
          involved: [idOf(quota), idOf(next)],
          witness: CONTROLLER_MANAGER,
        };
      });
    },
  },
};

export const quotaConverges: Property = {
  id: 'quota-converges',
  summary: "At rest each ResourceQuota's status shows its limits and what the namespace really uses.",
  explanation:
    'Judged once the injected faults are undone and the periodic recount has run. Finished pods use nothing, nor do ' +
    'pods that are still Terminating after twice their grace period.',
  remedy: 'Keep the periodic recount (resource-quota-sync-period) on: admission goes by that status.',
  applies,
  atRest({ world, exercised }) {
    if (!world.workQueues.has(QUOTA_CONTROLLER)) return undefined;
    return listObjects(world.store, 'ResourceQuota').flatMap((quota) => {
      exercised();
      const { spec, status } = quota;
      const id = idOf(quota);
      const [name, amount = 0] =
        Object.entries(trueUse(quota, world)).find(
          ([each, used]) => status?.used?.[each] === undefined || used !== quotaAmount(each, status.used[each]),
        ) ?? [];
      if (name === undefined && deepEqual(spec?.hard, status?.hard)) return [];
      const error = name
        ? `counts ${status?.used?.[name] ?? 'nothing'} for ${name}, where the namespace uses ${formatQuota(name, amount)}`
        : 'does not show the limits of its spec';
      return {
        cause: 'status-untrue',
        message: `The status of ${describeId(id)} ${error}.`,
        object: id,
        involved: [id],
        witness: CONTROLLER_MANAGER,
      };
    });
  },
};
