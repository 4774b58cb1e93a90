// What a host gives the HTTP API to serve from. The API itself knows no transport, and takes no step of its own.
import type { Failure, Reply, Request } from '../../model/apiserver/requests.ts';
import type { ApiServer } from '../../model/apiserver/server.ts';
import type { WatchEvent } from '../../model/apiserver/watch.ts';
import type { ServedKinds, WatchRequest } from './http.ts';

export interface Call {
  readonly request: Request;
  /** Called in the step that carries the request out, which may be before the one that answers it. */
  committed?(reply: Reply): void;
  answered(reply: Reply): void;
}

/** Where a watch's events go. */
export interface WatchSink {
  event(event: WatchEvent): void;
  /** With a reason, the client gets an ERROR event first. */
  end(reason?: Failure): void;
}

export interface OpenWatch {
  /** Whether the sink has had every event so far. */
  isCaughtUp(): boolean;
  /** The sink is told nothing more. */
  close(): void;
}

/** A request as RBAC sees it. */
export interface Attributes {
  /** get, list, watch, create, update, patch, delete or deletecollection. */
  readonly verb: string;
  readonly group: string;
  readonly resource: string;
  readonly subresource?: string;
  readonly namespace?: string;
  readonly name?: string;
}

export interface Backend {
  readonly cluster: ApiServer;
  readonly kinds: ServedKinds;
  readonly release: string;
  /** `verb` names the step, if the request only stands for what the client asked. */
  send(call: Call, verb?: string): void;
  /** Undefined if the watch ended at once. */
  follow(watch: WatchRequest, sink: WatchSink): OpenWatch | undefined;
  /** By the model's clock. Returns what cancels it. */
  after(delay: number, fire: () => void): () => void;
  /** Runs an answer that takes no step, in the host's own time. */
  soon(answer: () => void): void;
  /** The revision that a list may show if its client takes any, as from an API server that lags. */
  pastOf?(kind: string): number | undefined;
  /** Asked of each request to a resource, and with `review` of what an access review asks. Without it, all is allowed. */
  allows?(attributes: Attributes, review?: boolean): boolean;
  /** Told of a request that a real server would carry out, and that the model cannot. */
  notModelled?(what: string): void;
}
