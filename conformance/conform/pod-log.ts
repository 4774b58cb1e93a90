// What happened to each pod, in order, under names that mean the same in the model and in a real cluster.
import type { Change } from '../../model/apiserver/store.ts';
import { findCondition, isTerminating, keyOf, uidOf } from '../../model/objects/meta.ts';
import { isTerminal, type Pod } from '../../model/objects/pod.ts';
import { Aliases } from './aliases.ts';

export type Happening = 'created' | 'refused' | 'nominated' | 'bound' | 'started' | 'ended' | 'deleted' | 'gone';

/** Each happens once to a pod. A text is the node that it concerns. */
const SIGNS: Readonly<Record<Exclude<Happening, 'gone'>, (pod: Pod) => boolean | string | undefined>> = {
  created: () => true,
  refused: ({ status }) => findCondition(status?.conditions, 'PodScheduled')?.status === 'False',
  nominated: ({ status }) => status?.nominatedNodeName,
  bound: ({ spec }) => spec.nodeName,
  started: ({ status }) => status?.phase === 'Running',
  ended: isTerminal,
  deleted: isTerminating,
};

/** The node that a DaemonSet made this pod for. */
function intendedNode({ spec }: Pod): string | undefined {
  const terms = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  return terms?.[0]?.matchFields?.[0]?.values?.[0];
}

export class PodLog {
  readonly aliases: Aliases;
  /** By key: `web-#1-*:3` is the third pod that this ReplicaSet made. */
  private readonly ids: Map<string, string>;
  private readonly counts: Map<string, number>;

  constructor(from?: PodLog) {
    this.aliases = new Aliases(from?.aliases);
    this.ids = new Map(from?.ids);
    this.counts = new Map(from?.counts);
  }

  idOf(key: string): string | undefined {
    return this.ids.get(key);
  }

  keyOf(id: string): string | undefined {
    return [...this.ids].find(([, each]) => each === id)?.[0];
  }

  /** The id that this pod would get if it were created now. */
  nextId(pod: Pod): string {
    const family = this.familyOf(pod);
    return `${family}:${(this.counts.get(family) ?? 0) + 1}`;
  }

  /** The events in one write, as `ID HAPPENING [NODE]`. */
  observe({ kind, previous, next }: Change): string[] {
    if (next && !previous) this.aliases.learn(next);
    if (kind !== 'Pod') return [];
    const [before, after] = [previous, next] as (Pod | undefined)[];
    if (!after) return before ? [`${this.idOf(keyOf(before))} gone`] : [];
    if (!before || uidOf(before) !== uidOf(after)) {
      this.ids.set(keyOf(after), this.nextId(after));
      this.counts.set(this.familyOf(after), (this.counts.get(this.familyOf(after)) ?? 0) + 1);
    }
    return Object.entries(SIGNS).flatMap(([happening, shows]) => {
      const sign = shows(after);
      if (!sign || (before && shows(before))) return [];
      return [this.idOf(keyOf(after)), happening, ...(sign === true ? [] : [sign])].join(' ');
    });
  }

  private familyOf(pod: Pod): string {
    const node = intendedNode(pod);
    return this.aliases.nameOf(pod) + (node ? `@${node}` : '');
  }
}
