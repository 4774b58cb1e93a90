import type { Violation } from '../invariants/property.ts';
import type { Scenario } from '../model/environment/scenario.ts';

/** A violation, as met in a run. */
export interface Finding extends Omit<Violation, 'assumes'> {
  readonly property: string;
  /** `safety` is seen in one step. The others are judged by a fair run, which a replay derives again. */
  readonly kind: 'safety' | 'stuck' | 'livelock';
  /** How many steps lead to it. For a livelock, to the end of its first lap. */
  readonly length: number;
  /** For a livelock: how many steps come before its first lap. */
  readonly loopsFrom?: number;
  /** The workload's `kubeweave/accept` names this property, or the baseline has the finding. */
  readonly accepted: boolean;
}

/** Findings with the same key are one failure, and are reported once. */
export function findingKey({ property, cause, object }: Pick<Finding, 'property' | 'cause' | 'object'>): string {
  return `${property} ${cause} ${object ?? ''}`;
}

export function isInBaseline(finding: Parameters<typeof findingKey>[0], { baseline }: Scenario): boolean {
  return baseline?.some((known) => findingKey(known) === findingKey(finding)) ?? false;
}

/** The numbers of a message that stand alone, and so are no part of a name. */
export function figuresOf(message: string): string {
  return message.match(/(?<![\w-])\d[\d.]*(?:m|[KMGT]i?)?(?![\w-])/g)?.join(' ') ?? '';
}
