import type { Choice, FaultAction, FaultId } from '../../client/actions.ts';
import { present } from '../../objects/assert.ts';
import { kindOf } from '../../objects/kinds.ts';
import { type ApiObject, keyOf } from '../../objects/meta.ts';
import { USER, type World } from '../world.ts';

/** The assumptions that a fault breaks by its kind. invariants/assumptions.ts says for which objects, and how long. */
export type Breakable =
  | 'nodes-stay-up'
  | 'control-plane-steady'
  | 'fresh-lists'
  | 'requests-succeed'
  | 'replies-arrive'
  | 'specs-as-given'
  | 'input-as-given';

/** Declare each with its own id, as in `const drain: Fault<'drain'>`: `FaultId` is derived from those. */
export interface Fault<Id extends string = FaultId> {
  readonly id: Id;
  readonly summary: string;
  /** A paragraph for `explain`. */
  readonly explanation: string;
  /** Off unless asked for, because stock Kubernetes makes no promise under it. */
  readonly offByDefault?: boolean;
  /** It is on by default only with a controller of the user's. */
  readonly needsController?: boolean;
  /** What it strikes: a watch, a request in flight, a process, or the cluster's objects and machines. */
  readonly strikes: 'watch' | 'request' | 'process' | 'cluster';
  readonly breaks: readonly Breakable[];
  /** Every way in which it could happen now, leaving out those that would change nothing. Each has `verb: id`. */
  options(world: World): FaultAction[];
  /** Whether an action that is not among the options could happen all the same, as a shrunk one may. */
  allows?(world: World, action: FaultAction): boolean;
  inject(world: World, action: FaultAction, choice: Choice): void;
  /** Whether this action leaves a node disturbed until `heal`. The search disturbs one node at a time. */
  lasts?(action: FaultAction): boolean;
  /** Whether it may be undone before the ending, which undoes it in any case. By default it may. */
  canHeal?(world: World, action: FaultAction): boolean;
  heal?(world: World, action: FaultAction): void;
}

/** The user's fault against an object. */
export function aimedAt(verb: FaultId, object: ApiObject, choice?: string): FaultAction {
  return { actor: USER, verb, kind: kindOf(object), subject: keyOf(object), ...(choice && { choice }) };
}

/** For a fault whose every option has a subject. */
export function subjectOf({ verb, subject }: FaultAction): string {
  return present(subject, `a subject of the fault ${verb}`);
}

/** For a fault whose every option names an object. */
export function objectOf(action: FaultAction): Readonly<{ kind: string; key: string }> {
  return { kind: present(action.kind, `a kind for the fault ${action.verb}`), key: subjectOf(action) };
}
