// What a change to a Node means.
import { plural, series } from '../../invariants/wording.ts';
import { findCondition } from '../../model/objects/meta.ts';
import type { Node } from '../../model/objects/node.ts';
import { type News, Weight } from './remark.ts';

function taintsOnlyOn(node: Node, other: Node): string[] {
  const names = ({ spec }: Node): string[] => spec?.taints?.map(({ key, effect }) => `${key}:${effect}`) ?? [];
  return names(node).filter((taint) => !names(other).includes(taint));
}

function conditionChanges(previous: Node, next: Node): string[] {
  const changed = (next.status?.conditions ?? []).filter(
    ({ type, status }) => (findCondition(previous.status?.conditions, type)?.status ?? 'False') !== status,
  );
  // Readiness takes every other condition with it.
  const ready = findCondition(changed, 'Ready');
  if (ready) return [ready.status === 'True' ? 'Ready' : `NotReady (Ready=${ready.status})`];
  return changed.map(({ type, status }) => (status === 'True' ? `under ${type}` : `free of ${type}`));
}

/** Nothing for a change that nodes share with other kinds. */
export function nodeNews(previous: Node | undefined, next: Node | undefined): News | undefined {
  if (!next)
    return (
      previous && {
        did: `deletes the Node ${previous.metadata.name}`,
        seen: `the Node ${previous.metadata.name} gone`,
        weight: Weight.key,
      }
    );
  const { name } = next.metadata;
  if (!previous) return { did: `registers the Node ${name}`, seen: `the new Node ${name}`, weight: Weight.key };
  const news = (did: string, state: string, weight: Weight = Weight.notable): News => ({
    did,
    seen: `${name} ${state}`,
    weight,
  });
  if (Boolean(next.spec?.unschedulable) !== Boolean(previous.spec?.unschedulable))
    return next.spec?.unschedulable ? news(`cordons ${name}`, 'cordoned') : news(`uncordons ${name}`, 'uncordoned');
  const conditions = series(conditionChanges(previous, next));
  if (conditions) return news(`reports ${name} ${conditions}`, conditions, Weight.key);
  const added = series(taintsOnlyOn(next, previous));
  const removed = series(taintsOnlyOn(previous, next));
  // That taint only repeats the cordon.
  const weight = /^node.kubernetes.io\/unschedulable:\w+$/.test(added || removed) ? Weight.routine : Weight.key;
  if (added) return news(`taints ${name} with ${added}`, `tainted with ${added}`, weight);
  if (removed)
    return news(
      `removes the taint ${removed} from ${name}`,
      `without the taint ${removed}`,
      Math.min(weight, Weight.notable) as Weight,
    );
  for (const [field, state] of [
    ['volumesAttached', 'attached'],
    ['volumesInUse', 'in use'],
  ] as const) {
    const before = previous.status?.[field]?.length ?? 0;
    const after = next.status?.[field]?.length ?? 0;
    const volumes = `${plural(after, 'volume')} ${state}`;
    if (before !== after) return news(`reports ${volumes} on ${name}`, `with ${volumes}`, Weight.routine);
  }
  return undefined;
}
