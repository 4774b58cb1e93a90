// Starting and stopping a component. A restart keeps nothing but the host.
import { disable } from './agenda.ts';
import type { Cluster } from './cluster.ts';
import { Context } from './context.ts';
import type { Component } from './controller.ts';
import { type Informer, notify, startInformer, stopInformer } from './informer.ts';
import { cancelTimer } from './timers.ts';
import type { WorkQueue } from './work-queue.ts';

export interface Process {
  readonly name: string;
  readonly component: Component;
  /** What outlives a restart: for a kubelet, its machine. */
  readonly host: unknown;
  /** The revision that its first list of each kind shows, if it started onto an API server that lags. */
  readonly past: number | undefined;
  readonly informers: Map<string, Informer>;
  readonly workQueues: WorkQueue[];
  /** Another process has taken over as the leader, and this one has yet to notice. */
  deposed?: boolean;
}

/** As upstream, no key is synced before every cache has its first list. */
export function startProcess(
  cluster: Cluster,
  name: string,
  component: Component,
  host?: unknown,
  past?: number,
): void {
  const running: Process = { name, component, host, past, informers: new Map(), workQueues: [] };
  cluster.processes.set(name, running);
  // What is frozen is shared by a world and its forks.
  Object.freeze(component);
  for (const controller of component.controllers) {
    Object.freeze(controller);
    const workQueue: WorkQueue = {
      // Every kubelet is the same controller, so there the process tells them apart.
      actor: host === undefined ? controller.name : name,
      process: running,
      controller,
      memory: controller.memory(host),
      items: new Map(),
      failures: new Map(),
      timers: new Map(),
    };
    running.workQueues.push(workQueue);
    cluster.workQueues.set(workQueue.actor, workQueue);
    for (const { kind, handlers } of controller.watches) {
      let informer = running.informers.get(kind);
      if (!informer)
        running.informers.set(kind, (informer = startInformer(cluster, name, kind, component.filters?.[kind], past)));
      if (handlers.add ?? handlers.update ?? handlers.delete) informer.listeners.push({ workQueue, handlers });
    }
  }
  cluster.facts.push({ type: 'started', process: name });
  for (const informer of running.informers.values()) {
    for (const [key, object] of informer.cache.objects)
      notify(cluster, informer, { type: 'ADDED', key, object }, undefined);
  }
  for (const workQueue of running.workQueues) workQueue.controller.start?.(new Context(cluster, workQueue));
}

/** Stops its watches, timers and syncs. A request that a sync had yet to send is never sent. */
export function stopProcess(cluster: Cluster, name: string): void {
  const running = cluster.processes.get(name);
  if (!running) return;
  cluster.processes.delete(name);
  for (const informer of running.informers.values()) stopInformer(cluster, informer);
  for (const workQueue of running.workQueues) {
    cluster.workQueues.delete(workQueue.actor);
    for (const item of workQueue.items.values()) disable(cluster.agenda, item.task);
    for (const key of workQueue.timers.keys()) cancelTimer(cluster, workQueue, key);
  }
  cluster.facts.push({ type: 'stopped', process: name });
}

export function restartProcess(cluster: Cluster, name: string, past?: number): void {
  const running = cluster.processes.get(name);
  stopProcess(cluster, name);
  if (running) startProcess(cluster, name, running.component, running.host, past);
}
