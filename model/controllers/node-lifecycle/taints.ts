// The taints that follow from a node's conditions, and how they are written.
import type { Reconcile } from '../../client/controller.ts';
import { isGone, rewrite } from '../../client/rewrite.ts';
import type { Node } from '../../objects/node.ts';
import { type Taint, TaintKey } from '../../objects/taints.ts';
import { toTimestamp } from '../../objects/time.ts';

const KEY_BY_CONDITION: ReadonlyMap<string, Readonly<Record<string, string>>> = new Map<string, Record<string, string>>(
  [
    ['Ready', { False: TaintKey.notReady, Unknown: TaintKey.unreachable }],
    ['MemoryPressure', { True: TaintKey.memoryPressure }],
    ['DiskPressure', { True: TaintKey.diskPressure }],
    ['PIDPressure', { True: TaintKey.pidPressure }],
    ['NetworkUnavailable', { True: TaintKey.networkUnavailable }],
  ],
);

const MANAGED: ReadonlySet<string> = new Set(Object.values(TaintKey).filter((key) => key !== TaintKey.outOfService));

export type TaintChange = Readonly<{ add: readonly Taint[]; remove: readonly Taint[] }>;

export function hasTaint(taints: readonly Taint[] | undefined, { key, effect }: Taint): boolean {
  return taints?.some((taint) => taint.key === key && taint.effect === effect) ?? false;
}

/** The NoSchedule taints that the node's conditions and cordon call for. */
export function conditionTaints({ spec, status }: Node): Taint[] {
  const taints: Taint[] = [];
  for (const condition of status?.conditions ?? []) {
    const key = KEY_BY_CONDITION.get(condition.type)?.[condition.status];
    if (key) taints.push({ key, effect: 'NoSchedule' });
  }
  if (spec?.unschedulable) taints.push({ key: TaintKey.unschedulable, effect: 'NoSchedule' });
  return taints;
}

export function noScheduleChange(node: Node): TaintChange | undefined {
  const wanted = conditionTaints(node);
  const taints = node.spec?.taints ?? [];
  const add = wanted.filter((taint) => !hasTaint(taints, taint));
  const remove = taints.filter(
    (each) => each.effect === 'NoSchedule' && MANAGED.has(each.key) && !hasTaint(wanted, each),
  );
  return add.length + remove.length > 0 ? { add, remove } : undefined;
}

/** The NoExecute taints that stand for Ready=False and Ready=Unknown. */
export function readinessTaints(node: Node): Taint[] {
  const isOwn = ({ key }: Taint): boolean => key === TaintKey.notReady || key === TaintKey.unreachable;
  return node.spec?.taints?.filter((taint) => taint.effect === 'NoExecute' && isOwn(taint)) ?? [];
}

/** A change decided from the cache is made to the live Node. Returns whether it is done with. */
export function* changeTaints(node: Node, { add, remove }: TaintChange, now: number): Reconcile<boolean> {
  const reply = yield* rewrite(node, 'spec', (current) => {
    const old = current.spec?.taints ?? [];
    const kept = old.filter((taint) => !hasTaint(remove, taint));
    const added = add.filter((taint) => !hasTaint(old, taint));
    if (kept.length === old.length && added.length === 0) return undefined;
    const taints = [...kept, ...added.map((taint) => ({ ...taint, timeAdded: toTimestamp(now) }))];
    return { ...current, spec: { ...current.spec, taints: taints.length > 0 ? taints : undefined } };
  });
  return reply.ok || isGone(reply);
}
