// Recounts what a namespace uses into each quota's status: when something frees quota, and every five minutes.
// Upstream: pkg/controller/resourcequota. Its two queues are one, and the periodic recount runs only if it has work.
import { listObjects } from '../apiserver/store.ts';
import { write } from '../apiserver/verbs/write.ts';
import { api } from '../client/api.ts';
import type { Context } from '../client/context.ts';
import { type Controller, type Handlers, watch } from '../client/controller.ts';
import { orRetry } from '../client/sync.ts';
import { kindsWith } from '../objects/definitions.ts';
import { deepEqual } from '../objects/equality.ts';
import { isKind, type KindInfo } from '../objects/kinds.ts';
import { type ApiObject, keyOf } from '../objects/meta.ts';
import type { Pod } from '../objects/pod.ts';
import {
  countsFor,
  covers,
  freeAfter,
  holdsQuota,
  quotaAmounts,
  quotaList,
  recount,
  type ServedKinds,
  usageOf,
} from '../objects/quota.ts';
import { durationType, readSetting, type Setting } from '../objects/settings.ts';
import { containerNamed, withResources } from '../objects/resize.ts';
import type { ResourceQuota } from '../objects/tenancy.ts';
import type { ControllerDefinition, ManagerOptions } from './definition.ts';

export const QUOTA_CONTROLLER = 'resourcequota-controller';
/** The key of the periodic recount. A quota's key has a slash. */
const PERIODIC = 'all quotas';

const syncPeriod: Setting<number> = {
  name: 'resource-quota-sync-period',
  summary: 'How often every quota is recounted; 0s for never.',
  default: '5m',
  type: durationType,
};

export const quotaPolicies = {
  /** What a namespace uses of a quota. */
  recount,
};
type Policies = Readonly<{ quota: typeof quotaPolicies }>;

interface Memory {
  started: number | undefined;
  /** The quotas that the next periodic recount may change. */
  readonly doubtful: Set<string>;
}

/** The quota with a true status, or nothing if it has one. */
function recounted(
  quota: ResourceQuota,
  served: ServedKinds,
  list: (kind: string) => readonly ApiObject[],
  now: number,
  policies: typeof quotaPolicies,
): ResourceQuota | undefined {
  const used = policies.recount(quota, served, list, now);
  const { spec, status } = quota;
  if (deepEqual(spec?.hard, status?.hard) && deepEqual(used, status?.used ? quotaAmounts(status.used) : {}))
    return undefined;
  return { ...quota, status: { hard: spec?.hard, used: quotaList(used) } };
}

function createController(
  { quota: policies }: Policies,
  { settings, kinds, objects }: ManagerOptions,
): Controller<Memory> {
  const served = kindsWith(objects);
  const period = readSetting(settings, syncPeriod);

  const corrected = (quota: ResourceQuota, context: Context<Memory>): ResourceQuota | undefined =>
    recounted(quota, served, (kind) => context.list(kind), context.now, policies);

  /** No event tells that a Terminating pod has become overdue. */
  const willChange = (quota: ResourceQuota, context: Context<Memory>): boolean =>
    context.list('Pod').some((pod) => freeAfter(pod) < Infinity && holdsQuota(pod, context.now) && covers(quota, pod));

  function note(key: string, doubtful: boolean, context: Context<Memory>): void {
    const { memory, now } = context;
    if (doubtful) memory.doubtful.add(key);
    else memory.doubtful.delete(key);
    if (memory.doubtful.size === 0) context.cancelTimer(PERIODIC);
    else if (period > 0) context.enqueueAfter(PERIODIC, period - ((now - (memory.started ?? now)) % period));
  }

  function review(quota: ResourceQuota, context: Context<Memory>): void {
    note(keyOf(quota), !!corrected(quota, context) || willChange(quota, context), context);
  }

  const quotasOf = (info: KindInfo, { metadata }: ApiObject, context: Context<Memory>): ResourceQuota[] =>
    context
      .list('ResourceQuota')
      .filter((quota) => quota.metadata.namespace === metadata.namespace)
      .filter(({ status }) => Object.keys(status?.hard ?? {}).some((name) => countsFor(info, name)));

  /** Upstream's update filter. */
  function replenishes(previous: ApiObject, next: ApiObject, now: number): boolean {
    if (!isKind(next, 'Pod'))
      return (
        next.kind === 'Service' && (previous.spec as { type?: string }).type !== (next.spec as { type?: string }).type
      );
    const old = previous as Pod;
    const rescoped = (old.spec.activeDeadlineSeconds === undefined) !== (next.spec.activeDeadlineSeconds === undefined);
    const resized =
      old.spec !== next.spec &&
      withResources(old.spec, ({ name }) => containerNamed(next.spec, name)?.resources) !== old.spec;
    return rescoped || resized || (holdsQuota(old, now) && !holdsQuota(next, now));
  }

  function monitor(info: KindInfo): Handlers<ApiObject, Memory> {
    const changed = (object: ApiObject, context: Context<Memory>, queues: boolean): void => {
      // The first list is followed by a look at every quota.
      if (context.memory.started === undefined) return;
      for (const quota of quotasOf(info, object, context)) {
        if (queues) context.enqueueObject(quota);
        review(quota, context);
      }
    };
    return {
      add: (object, context) => changed(object, context, false),
      update(previous, next, context) {
        const { now } = context;
        const same =
          previous.metadata.uid === next.metadata.uid &&
          previous.metadata.deletionTimestamp === next.metadata.deletionTimestamp &&
          deepEqual(usageOf(info, previous, now), usageOf(info, next, now));
        const queues = replenishes(previous, next, now);
        if (queues || !same) changed(next, context, queues);
      },
      delete: (object, context) => changed(object, context, true),
    };
  }

  return {
    name: QUOTA_CONTROLLER,
    memory: () => ({ started: undefined, doubtful: new Set() }),
    watches: [
      watch('ResourceQuota', {
        add(quota, context) {
          if (corrected(quota, context)) context.enqueueObject(quota);
          review(quota, context);
        },
        update(previous, next, context) {
          // Its own writes and admission's do not queue it.
          if (!deepEqual(previous.spec?.hard, next.spec?.hard)) context.enqueueObject(next);
          review(next, context);
        },
        delete: (quota, context) => note(keyOf(quota), false, context),
      }),
      ...kinds.flatMap((kind) => {
        const info = served.get(kind);
        return info?.namespaced ? watch(kind, monitor(info)) : [];
      }),
    ],
    start: (context) => void (context.memory.started = context.now),
    *sync(key, sync) {
      if (key === PERIODIC) {
        return sync.use((context) => {
          for (const quota of context.list('ResourceQuota')) {
            if (context.memory.doubtful.has(keyOf(quota))) context.enqueueObject(quota);
            note(keyOf(quota), willChange(quota, context), context);
          }
        });
      }
      const next = sync.use((context) => {
        const quota = context.get('ResourceQuota', key);
        return quota && corrected(quota, context);
      });
      if (next) orRetry(yield* api.updateStatus(next));
    },
  };
}

export const resourceQuotaController: ControllerDefinition<Policies> = {
  name: QUOTA_CONTROLLER,
  summary: "Recounts a namespace's use into each ResourceQuota, when something frees quota and every five minutes.",
  omits: 'Resource claims and the VolumeAttributesClass scope.',
  settings: [syncPeriod],
  needs: ['ResourceQuota'],
  atBoot({ store, now }, { objects }, { quota: policies }) {
    const served = kindsWith(objects);
    for (const quota of listObjects(store, 'ResourceQuota')) {
      const next = recounted(quota, served, (kind) => listObjects(store, kind), now, policies);
      if (next) write(store, 'ResourceQuota', keyOf(quota), next);
    }
  },
  create: createController,
};
