// The creates and deletes that a controller has sent and not yet seen. Upstream: pkg/controller/controller_utils.go.
import { MINUTE } from '../objects/time.ts';
import type { Context } from './context.ts';

declare module './facts.ts' {
  interface FactTypes {
    /** A sync went ahead although its cache may still lack its own earlier writes. */
    'expectations-expired': { kind: string; key: string };
    /** A sync changed no pods, because it has yet to see its own earlier writes. */
    'expectations-unmet': { kind: string; key: string; creates: number; deletes: number };
  }
}

interface Expectation {
  creates: number;
  /** The keys of the pods whose deletion is awaited. */
  readonly deletes: Set<string>;
  readonly setAt: number;
}

/** By the owner's key. */
export type Expectations = Map<string, Expectation>;

/** Nothing is queued when this passes: the owner waits for its next event. */
export const EXPECTATIONS_TIMEOUT = 5 * MINUTE;

type Holder = Context<{ readonly expectations: Expectations }>;

/** Notes the creates and deletes that the owner will wait to see. Call it before sending them. */
export function expectChanges(context: Holder, key: string, creates: number, deletes: readonly string[] = []): void {
  context.memory.expectations.set(key, { creates, deletes: new Set(deletes), setAt: context.now });
}

/** Called for an event, and also for a request that failed or was skipped. */
export function observeCreation(context: Holder, key: string, count = 1): void {
  const expectation = context.memory.expectations.get(key);
  if (expectation) expectation.creates -= count;
}

export function observeDeletion(context: Holder, key: string, podKey: string): void {
  context.memory.expectations.get(key)?.deletes.delete(podKey);
}

/** Ask before listing pods, as upstream does. */
export function expectationsSatisfied(
  context: Holder,
  kind: string,
  key: string,
  timeout = EXPECTATIONS_TIMEOUT,
): boolean {
  const expectation = context.memory.expectations.get(key);
  if (!expectation || (expectation.creates <= 0 && expectation.deletes.size === 0)) return true;
  if (context.now - expectation.setAt > timeout) {
    context.record({ type: 'expectations-expired', kind, key });
    return true;
  }
  const { creates, deletes } = expectation;
  context.record({ type: 'expectations-unmet', kind, key, creates: Math.max(0, creates), deletes: deletes.size });
  return false;
}
