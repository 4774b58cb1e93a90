// What both sides of Kubernetes' HTTP API share.
import type { Filter, PatchType } from '../../model/apiserver/requests.ts';
import { builtInKinds, type KindInfo } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';

/** The kinds that a server has, by the names that `kindOf` gives them. */
export type ServedKinds = ReadonlyMap<string, KindInfo>;

export interface HttpRequest {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly contentType?: string;
  /** Names the field manager of a write whose query names none. */
  readonly userAgent?: string;
  readonly accept?: string;
  /** Parsed JSON, the bytes of protobuf, or else the text. */
  readonly body?: unknown;
}

export interface HttpResponse {
  readonly code: number;
  readonly body: unknown;
}

/** The client's end of one HTTP request. */
export interface Exchange {
  /** The body is JSON, unless `headers` say otherwise. */
  respond(code: number, headers?: Readonly<Record<string, string>>): void;
  write(text: string): void;
  end(): void;
  /** Set by the server, and called when the client hangs up. */
  onAbort?: () => void;
}

/** A watch is no `Request`: it has a stream in place of a reply. */
export type WatchRequest = Readonly<{ verb: 'watch'; kind: string; filter?: Filter; resourceVersion?: string }>;

export const PATCH_TYPES: Readonly<Record<PatchType, string>> = {
  json: 'application/json-patch+json',
  merge: 'application/merge-patch+json',
  strategic: 'application/strategic-merge-patch+json',
  apply: 'application/apply-patch+yaml',
};

export function infoOf(kinds: ServedKinds, kind: string): KindInfo {
  const info = kinds.get(kind);
  if (!info) throw new RangeError(`no resource is known for the kind ${kind}`);
  return info;
}

/** An object as the model holds it: a list's items lack their kind, and an older server has older API versions. */
export function objectFromHttp(kind: string, object: unknown, kinds: ServedKinds = builtInKinds): ApiObject {
  const info = builtInKinds.get(kind) ?? infoOf(kinds, kind);
  return { ...(object as ApiObject), apiVersion: info.apiVersion, kind: info.kind };
}
