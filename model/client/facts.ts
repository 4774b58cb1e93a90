// What a step did, as data. Properties judge facts and reports word them; the model writes no prose.
import type { Reply, Request } from '../apiserver/requests.ts';
import type { Change } from '../apiserver/store.ts';
import type { ApiObject } from '../objects/meta.ts';
import type { Delta } from './informer.ts';

/**
 * Facts by type. A component adds its own by augmenting this interface. A fact outlives its step,
 * so it holds API objects and values, never a component's mutable state.
 */
export interface FactTypes {
  /** `fate` is set when a fault kept the request from the server, or its reply from the sender. */
  request: { actor: string; request: Request; reply: Reply; fate?: 'request-fails' | 'reply-lost' };
  write: { actor: string; change: Change };
  /** A sender learned how its request went. */
  told: { actor: string; request: Request; reply: Reply };
  /** An informer updated its cache and called its handlers. `behind` counts the events it has yet to see. */
  delivered: { process: string; kind: string; delta: Delta; previous: ApiObject | undefined; behind: number };
  /** `lost` are the events that were on their way; `queued` had arrived and wait ahead of the cache. */
  'watch-broke': {
    process: string;
    kind: string;
    lost: readonly Delta[];
    queued: readonly Delta[];
    resumable: boolean;
  };
  'watch-resumed': { process: string; kind: string };
  relisted: { process: string; kind: string; deltas: readonly Delta[] };
  /** A process started with empty memory and freshly listed caches. */
  started: { process: string };
  stopped: { process: string };
  /** The clock jumped, and these timers queued their keys. */
  advanced: { from: number; to: number; fired: readonly { actor: string; key: string }[] };
  resynced: { from: number; to: number };
}

export type FactType = keyof FactTypes;
export type FactOf<T extends FactType> = Readonly<{ type: T } & FactTypes[T]>;
export type Fact = { [T in FactType]: FactOf<T> }[FactType];
