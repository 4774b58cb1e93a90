// What a change to any object means.
import { plural, series } from '../../invariants/wording.ts';
import { replicasOf } from '../../model/objects/apps.ts';
import { deepEqual } from '../../model/objects/equality.ts';
import { isKind, podTemplateOf } from '../../model/objects/kinds.ts';
import {
  type ApiObject,
  type Condition,
  controllerOf,
  findCondition,
  isTerminating,
} from '../../model/objects/meta.ts';
import type { Node } from '../../model/objects/node.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { batchNews } from './batch-news.ts';
import { nodeNews } from './node-news.ts';
import { podNews } from './pod-news.ts';
import { nameOf, type News, Weight } from './remark.ts';
import { serviceNews } from './service-news.ts';
import { tenancyNews } from './tenancy-news.ts';
import { storageNews } from './volumes.ts';

/** The conditions that end a Job or a rollout. */
const OUTCOMES = ['Complete=True', 'Failed=True', 'Progressing=False', 'ReplicaFailure=True'];

function statusOf({ status }: ApiObject): Readonly<Record<string, unknown> & { conditions?: readonly Condition[] }> {
  return (status ?? {}) as Record<string, unknown>;
}

function statusNews(previous: ApiObject, next: ApiObject): News {
  const name = nameOf(next);
  const before = statusOf(previous);
  const after = statusOf(next);
  const outcome = (Array.isArray(after.conditions) ? (after.conditions as readonly Condition[]) : []).find(
    ({ type, status }) =>
      OUTCOMES.includes(`${type}=${status}`) && findCondition(before.conditions, type)?.status !== status,
  );
  if (outcome) {
    const state = `${outcome.type}=${outcome.status}${outcome.reason ? ` (${outcome.reason})` : ''}`;
    return { did: `marks ${name} ${state}`, seen: `${name} ${state}`, weight: Weight.notable };
  }
  if (isKind(next, 'PodDisruptionBudget') && before.disruptionsAllowed !== after.disruptionsAllowed) {
    const { disruptionsAllowed = 0, currentHealthy = 0, desiredHealthy = 0 } = next.status ?? {};
    const state = `${plural(disruptionsAllowed, 'disruption')} (${currentHealthy} healthy, ${desiredHealthy} needed)`;
    return { did: `leaves ${name} allowing ${state}`, seen: `${name} allowing ${state}`, weight: Weight.notable };
  }
  const ofBatch = batchNews(previous, next);
  if (ofBatch) return ofBatch;
  const numbers = Object.keys({ ...before, ...after })
    .filter(
      (field) => typeof (after[field] ?? before[field]) === 'number' && (after[field] ?? 0) !== (before[field] ?? 0),
    )
    .map((field) => `${field} ${Number(after[field] ?? 0)}`);
  const detail = numbers.length > 0 ? ` (${numbers.join(', ')})` : '';
  return {
    did: `updates the status of ${name}${detail}`,
    seen: `the status of ${name}${detail}`,
    weight: Weight.routine,
  };
}

function editNews(previous: ApiObject, next: ApiObject): News {
  const name = nameOf(next);
  const news = (did: string, seen: string, weight: Weight = Weight.notable): News => ({ did, seen, weight });
  const from = replicasOf(previous);
  const to = replicasOf(next);
  const owner = controllerOf(next);
  const formerOwner = controllerOf(previous);
  if (isTerminating(next) && !isTerminating(previous))
    return news(`deletes ${name}, which waits for its finalizers`, `${name} being deleted`);
  if (!isKind(next, 'Pod') && !deepEqual(podTemplateOf(previous), podTemplateOf(next)))
    return news(
      `changes the template of ${name}${from === to ? '' : `, and its replicas from ${from} to ${to}`}`,
      `the new template of ${name}`,
    );
  if (from !== to) return news(`scales ${name} from ${from} to ${to}`, `${name} scaled to ${to}`);
  if (owner && !formerOwner) return news(`adopts ${name} for ${owner.kind} ${owner.name}`, `${name} adopted`);
  if (formerOwner && !owner)
    return news(`releases ${name} from ${formerOwner.kind} ${formerOwner.name}`, `${name} orphaned`);
  if (!deepEqual(previous.spec, next.spec)) return news(`changes the spec of ${name}`, `the new spec of ${name}`);
  if (!deepEqual(previous.status, next.status)) return statusNews(previous, next);
  if (!deepEqual(previous.metadata.labels, next.metadata.labels)) return news(`relabels ${name}`, `${name} relabelled`);
  const dropped = series(
    previous.metadata.finalizers?.filter((each) => !next.metadata.finalizers?.includes(each)) ?? [],
  );
  if (dropped)
    return news(`removes the finalizer ${dropped} from ${name}`, `${name} without its finalizer`, Weight.minor);
  if (!deepEqual(previous.metadata.finalizers, next.metadata.finalizers))
    return news(`changes the finalizers of ${name}`, `the finalizers of ${name}`, Weight.routine);
  return news(`updates ${name}`, `${name} updated`, Weight.routine);
}

/** `previous` and `next` are versions of one object, and at least one is there. */
export function objectNews(previous: ApiObject | undefined, next: ApiObject | undefined): News {
  const object = (next ?? previous) as ApiObject;
  const special = isKind(object, 'Pod')
    ? podNews(previous as Pod | undefined, next as Pod | undefined)
    : isKind(object, 'Node') && nodeNews(previous as Node | undefined, next as Node | undefined);
  if (special) return special;
  const governed = tenancyNews(previous, next);
  if (governed) return governed;
  const served = serviceNews(previous, next);
  if (served) return served;
  const ofStorage = storageNews(previous, next);
  if (ofStorage) return ofStorage;
  const name = nameOf(object);
  if (isKind(object, 'Lease')) return { did: `renews ${name}`, seen: `${name} renewed`, weight: Weight.routine };
  if (previous && next) return editNews(previous, next);
  const weight = isKind(object, 'ControllerRevision') ? Weight.routine : Weight.notable;
  if (!next) return { did: `deletes ${name}`, seen: `${name} gone`, weight };
  const replicas = replicasOf(next);
  return {
    did: `creates ${name}${replicas === undefined ? '' : ` with ${plural(replicas, 'replica')}`}`,
    seen: `the new ${name}`,
    weight,
  };
}
