// What passed between a step's actor and the API server, for the formats that draw arrows.
import type { Fact } from '../model/client/facts.ts';

export const API_SERVER = 'API server';

export interface Arrow {
  /** A request goes to the API server; an event and a reply come from it. */
  readonly type: 'request' | 'event' | 'reply';
  /** It was refused, or never arrived. */
  readonly failed: boolean;
}

/** One arrow stands for the whole step. A step that stays inside its component has none. */
export function arrowOf(facts: readonly Fact[]): Arrow | undefined {
  const requests = facts.filter((fact) => fact.type === 'request');
  if (requests.length > 0)
    return { type: 'request', failed: requests.some(({ reply, fate }) => !reply.ok || fate !== undefined) };
  if (facts.some(({ type }) => type === 'watch-broke')) return { type: 'event', failed: true };
  if (facts.some(({ type }) => type === 'delivered' || type === 'relisted')) return { type: 'event', failed: false };
  const told = facts.find((fact) => fact.type === 'told');
  return told && { type: 'reply', failed: !told.reply.ok };
}

/** Who asks stands left of the API server, and who carries out stands right of it. */
export function inLaneOrder(names: Iterable<string>): string[] {
  const ranks = [/^(user|kubectl|clock|cluster|fault)/, /controller/, /^API server$/, /^scheduler$/, /^kubelet/];
  const rank = (name: string): number => {
    const index = name.startsWith('kubelet') ? ranks.length - 1 : ranks.findIndex((pattern) => pattern.test(name));
    return index < 0 ? ranks.length : index;
  };
  return [...new Set([...names, API_SERVER])].sort((a, b) => rank(a) - rank(b) || (a < b ? -1 : 1));
}
