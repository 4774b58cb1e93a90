// The part of the world that components live in: the store, the clock, and each process's informers and work queues.
import { type Backends, noteStarted } from '../apiserver/admission/webhook-backends.ts';
import type { Reply, Request } from '../apiserver/requests.ts';
import { type ApiServer, type ApiServerPolicies, type Assumes, handle } from '../apiserver/server.ts';
import { changesSince, createStore } from '../apiserver/store.ts';
import type { Settings } from '../objects/settings.ts';
import { type Choice, openChoice } from './actions.ts';
import { type Agenda, createAgenda } from './agenda.ts';
import { type Cloud, isForCloud, serveCloud } from './cloud.ts';
import type { Fact } from './facts.ts';
import { type InformerPolicies, publish, type Watchers } from './informer.ts';
import { generateName, type Names } from './names.ts';
import type { Process } from './process.ts';
import type { Timer } from './timers.ts';
import type { WindDown } from './wind-down.ts';
import type { WorkQueue } from './work-queue.ts';

export interface ClusterConfig {
  /** Answers requests in place of the model's API server, so that its kubelets and kubectl can work on a real one. */
  readonly serve?: typeof handle;
  readonly settings: Settings;
  readonly assumes?: Assumes;
  readonly policies: Readonly<{ apiServer: ApiServerPolicies; informer: InformerPolicies }>;
}

export interface Cluster extends ApiServer {
  readonly config: ClusterConfig;
  /** Unix milliseconds. */
  now: number;
  actor: string | undefined;
  readonly processes: Map<string, Process>;
  /** Latest first. */
  readonly timers: Timer[];
  readonly names: Names;
  readonly backends: Backends;
  readonly cloud: Cloud;
  /** The CPU, in millicores, that clients ask of each workload, by id. Only the metrics API shows it. */
  readonly loads: Map<string, number>;
  /** Keys that wait for something which no watch of theirs shows. See environment/dependencies.ts. */
  readonly awaiting: Map<string, { readonly actor: string; readonly key: string; isChecked: boolean }>;
  /** Set while a run is ending. */
  windDown: WindDown | undefined;
  /** What the last step did. */
  facts: Fact[];

  // Indexes, derived from the processes.
  readonly agenda: Agenda;
  readonly workQueues: Map<string, WorkQueue>;
  readonly watchers: Map<string, Watchers>;
}

export function createCluster<C extends ClusterConfig>(config: C, now: number): Cluster & { readonly config: C } {
  return {
    config,
    store: createStore(),
    now,
    actor: undefined,
    processes: new Map(),
    timers: [],
    names: new Map(),
    backends: new Map(),
    cloud: new Map(),
    loads: new Map(),
    awaiting: new Map(),
    windDown: undefined,
    facts: [],
    agenda: createAgenda(),
    workQueues: new Map(),
    watchers: new Map(),
  };
}

/** Serves one request at once, and puts what it wrote on every watch that selects it. */
export function send(
  cluster: Cluster,
  actor: string,
  request: Request,
  choice: Choice = openChoice(),
  fate?: 'reply-lost',
): Reply {
  const before = cluster.store.revision;
  cluster.actor = actor;
  const reply = isForCloud(request)
    ? serveCloud(cluster, request)
    : (cluster.config.serve ?? handle)(cluster, request, (prefix) => generateName(cluster.names, prefix, choice));
  cluster.actor = undefined;
  cluster.facts.push({ type: 'request', actor, request, reply, fate });
  if (cluster.store.revision === before) return reply;
  for (const change of changesSince(cluster.store, before) ?? []) {
    cluster.facts.push({ type: 'write', actor, change });
    publish(cluster, change);
    if (change.kind === 'EndpointSlice') noteStarted(cluster.store, cluster.backends);
  }
  return reply;
}
