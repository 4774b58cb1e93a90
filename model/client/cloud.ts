// A small cloud provider. Its resources are in no store and on no watch, and outlive every process.
// Controllers reach it with ordinary requests, so its calls fail and lose their replies as those to the API server do.
import { failure, type Reply, type Request, success } from '../apiserver/requests.ts';
import { deepEqual } from '../objects/equality.ts';
import { idOf, kindOf } from '../objects/kinds.ts';
import type { ApiObject } from '../objects/meta.ts';
import type { Cluster } from './cluster.ts';

export const CLOUD_API = 'cloud/v1';
export const LOAD_BALANCER = 'LoadBalancer.cloud';
export const ROUTE = 'Route.cloud';

/** `service` is a key. The name comes from that Service's UID. */
export type LoadBalancer = ApiObject &
  Readonly<{ spec: Readonly<{ service: string; ports: readonly number[]; nodes: readonly string[] }> }>;
export type Route = ApiObject & Readonly<{ spec: Readonly<{ node: string; range: string }> }>;

/** The cloud provider's objects, by id. */
export type Cloud = Map<string, ApiObject>;

declare module './facts.ts' {
  interface FactTypes {
    'cloud-changed': { previous: ApiObject | undefined; next: ApiObject | undefined };
  }
}

export function isForCloud({ kind }: Pick<Request, 'kind'>): boolean {
  return kind === LOAD_BALANCER || kind === ROUTE;
}

export function cloudResources(cloud: Cloud, kind: typeof LOAD_BALANCER): LoadBalancer[];
export function cloudResources(cloud: Cloud, kind: typeof ROUTE): Route[];
export function cloudResources(cloud: Cloud, kind: string): ApiObject[];
export function cloudResources(cloud: Cloud, kind: string): ApiObject[] {
  return [...cloud.values()].filter((resource) => kindOf(resource) === kind);
}

/** A create makes the resource or brings it in line, and a delete of what is gone succeeds. */
export function serveCloud({ cloud, facts }: Cluster, request: Request): Reply {
  if (request.verb === 'list') return success(cloudResources(cloud, request.kind));
  const id = request.verb === 'create' ? idOf(request.object) : `${request.kind}/${request.key}`;
  const previous = cloud.get(id);
  if (request.verb !== 'create' && request.verb !== 'delete')
    return failure(405, 'MethodNotAllowed', `the cloud has no ${request.verb}`);
  const next = request.verb === 'create' ? request.object : undefined;
  if (next) cloud.set(id, next);
  else cloud.delete(id);
  if (!deepEqual(previous, next)) facts.push({ type: 'cloud-changed', previous, next });
  return success(next);
}
