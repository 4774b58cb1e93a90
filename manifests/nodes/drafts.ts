// Generated nodes while their labels are still being chosen.
import { present } from '../../model/objects/assert.ts';
import { HOSTNAME_LABEL, ZONE_LABEL } from '../../model/objects/node.ts';
import type { PodSpec } from '../../model/objects/pod.ts';
import { meetsRequirement, type Requirement } from '../../model/objects/selectors.ts';
import { MAX_NODES } from '../limits.ts';
import { type Need, topologyKeysOf } from './needs.ts';

/** Requirements that must all hold. The node's name counts as its hostname label. */
export type Term = readonly Requirement[];

export interface Draft {
  readonly labels: Map<string, string>;
  /** What its labels must go on meeting. */
  readonly promised: Requirement[];
  readonly tenants: Set<string>;
}

/** Every kubelet sets these, so no node can lack them. */
const STANDARD_LABELS: ReadonlyMap<string, string> = new Map([
  ['kubernetes.io/os', 'linux'],
  ['kubernetes.io/arch', 'amd64'],
]);
const ZONES = 3;

/** The kubelet copies the standard labels to their older names. */
function underCurrentName(requirement: Requirement): Requirement {
  const key = requirement.key.replace(/^beta\./, '');
  return STANDARD_LABELS.has(key) ? { ...requirement, key } : requirement;
}

/** The alternatives of which a node must meet one. */
export function termsOf({ nodeName, nodeSelector = {}, affinity }: PodSpec): Term[] {
  const wanted = [...Object.entries(nodeSelector), ...(nodeName ? [[HOSTNAME_LABEL, nodeName] as const] : [])];
  const always = wanted.map(([key, value]): Requirement => ({ key, operator: 'In', values: [value] }));
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  if (!terms) return [always.map(underCurrentName)];
  return terms.flatMap(({ matchExpressions = [], matchFields = [] }) => {
    const own = [...matchExpressions, ...matchFields.map((field) => ({ ...field, key: HOSTNAME_LABEL }))];
    return own.length === 0 ? [] : [[...always, ...own].map(underCurrentName)];
  });
}

function meetsAll(requirements: Term, key: string, value: string | undefined): boolean {
  return requirements.every((each) => each.key !== key || meetsRequirement(each, value));
}

/** Values of a label that meet the requirements; undefined is the label's absence. */
function fittingValues(requirements: Term, key: string): (string | undefined)[] {
  const named = requirements.flatMap(({ key: other, operator, values = [] }) => {
    if (other !== key) return [];
    if (operator === 'Gt' || operator === 'Lt') return String(Number(values[0]) + (operator === 'Gt' ? 1 : -1));
    return operator === 'In' ? values : [];
  });
  const absence = STANDARD_LABELS.has(key) ? [] : [undefined];
  return [...absence, ...named, 'true', 'other'].filter((value) => meetsAll(requirements, key, value));
}

function domainName(key: string, index: number): string {
  const word = key.slice(key.lastIndexOf('/') + 1).slice(0, 50);
  return `${word}-${index < 26 ? String.fromCharCode(97 + index) : index + 1}`;
}

export class Drafts {
  readonly all: Draft[] = [];
  /** For each topology key, the values that nodes take in turn, with how many have each. */
  private readonly domains = new Map<string, Map<string, number>>();
  private readonly names: Set<string>;
  private number = 1;

  constructor(needs: readonly Need[], reservedNames: readonly string[]) {
    this.names = new Set(reservedNames);
    const requirements = needs.flatMap(({ demand }) => termsOf(demand.spec).flat());
    const keys = new Set([ZONE_LABEL, ...needs.flatMap(({ demand }) => topologyKeysOf(demand.spec))]);
    keys.delete(HOSTNAME_LABEL);
    for (const key of keys) {
      const count = needs.reduce((most, { domains }) => Math.max(most, domains.get(key) ?? 0), ZONES);
      const values = new Set(
        requirements.flatMap((each) => (each.key === key && each.operator === 'In' ? (each.values ?? []) : [])),
      );
      for (let index = 0; values.size < Math.min(count, MAX_NODES + 1); index++) values.add(domainName(key, index));
      this.domains.set(key, new Map([...values].map((value) => [value, 0])));
    }
  }

  nextName(): string {
    while (this.names.has(`node-${this.number}`)) this.number++;
    return `node-${this.number}`;
  }

  /** In each topology it goes to the emptiest domain that `term` allows, a domain outside `taken` first. */
  propose(name: string, term: Term = [], taken: readonly Draft[] = []): Draft {
    const labels = new Map([[HOSTNAME_LABEL, name], ...STANDARD_LABELS]);
    for (const [key, counts] of this.domains) {
      const used = new Set(taken.map((other) => other.labels.get(key)));
      const cost = (value: string): number => (counts.get(value) ?? 0) + (used.has(value) ? MAX_NODES : 0);
      const allowed = [...counts.keys()].filter((value) => meetsAll(term, key, value));
      const value =
        allowed.length > 0
          ? allowed.reduce((best, each) => (cost(each) < cost(best) ? each : best))
          : fittingValues(term, key)[0];
      if (value !== undefined) labels.set(key, value);
    }
    return { labels, promised: [], tenants: new Set() };
  }

  add(draft: Draft): void {
    this.all.push(draft);
    this.names.add(present(draft.labels.get(HOSTNAME_LABEL), "a generated node's host name"));
    for (const [key, counts] of this.domains) {
      const value = draft.labels.get(key);
      if (value !== undefined) counts.set(value, (counts.get(value) ?? 0) + 1);
    }
  }

  /** Labels the node for this workload, if that takes nothing from the others. A node never leaves its domains. */
  admit(draft: Draft, { demand, rivals }: Need, terms: readonly Term[]): boolean {
    if ([...rivals].some((rival) => draft.tenants.has(rival))) return false;
    return terms.some((term) => {
      const changes = new Map<string, string | undefined>();
      for (const { key } of term) {
        if (meetsAll(term, key, draft.labels.get(key))) continue;
        const fixed = key === HOSTNAME_LABEL || this.domains.has(key);
        const fitting = fixed ? [] : fittingValues([...draft.promised, ...term], key);
        if (fitting.length === 0) return false;
        changes.set(key, fitting[0]);
      }
      for (const [key, value] of changes) {
        if (value === undefined) draft.labels.delete(key);
        else draft.labels.set(key, value);
      }
      draft.promised.push(...term);
      draft.tenants.add(demand.id);
      return true;
    });
  }
}
