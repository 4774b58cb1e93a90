// Builders and a fair driver for tests of the model.
import { listObjects } from './apiserver/store.ts';
import { assemble, createWorld } from './assembly.ts';
import { fairTask } from './client/agenda.ts';
import { send } from './client/cluster.ts';
import { Sync } from './client/sync.ts';
import { actionOf } from './client/tasks.ts';
import { isApiObject } from './objects/meta.ts';
import { DEFAULT_START } from './objects/time.ts';
import { ADVANCE, apply, isDue, SETTLE_HORIZON } from './transitions.ts';

export function node(
  name,
  { cpu = '4', memory = '16Gi', pods = '110', labels = {}, taints = undefined, ...more } = {},
) {
  const room = { cpu, memory, pods, ...more };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels: { 'kubernetes.io/hostname': name, ...labels } },
    spec: { taints },
    status: { capacity: room, allocatable: room, conditions: [{ type: 'Ready', status: 'True' }] },
  };
}

/** `spec` is merged into the pod spec; `cpu`, `memory`, `labels` and `annotations` are shorthands. */
export function template({ cpu, memory, labels, annotations, ...spec }: any = {}) {
  const requests = { ...(cpu && { cpu }), ...(memory && { memory }) };
  return {
    metadata: { labels, annotations },
    spec: { containers: [{ name: 'main', image: 'app:1', resources: { requests } }], ...spec },
  };
}

export function pod(name, options: any = {}) {
  const { metadata, spec } = template(options);
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace: 'default', ...metadata }, spec };
}

/** An apps/v1 workload whose pods are labelled `app: name`. */
export function workload(kind, name, spec: any = {}, podOptions: any = {}) {
  const labels = { app: name };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name, namespace: 'default' },
    spec: { selector: { matchLabels: labels }, template: template({ labels, ...podOptions }), ...spec },
  };
}

export function scenario(objects, more: any = {}): any {
  const empty = { assumedOwners: [], operations: [], settings: {}, bugs: [], faults: [], properties: [], focus: [] };
  return { kubernetes: '1.34', start: DEFAULT_START, objects, maxFaults: 3, ...empty, ...more };
}

export function boot(objects, more: any = {}, broken = {}) {
  return createWorld(assemble(scenario(objects, more), broken));
}

/**
 * Runs fairly until nothing is due within `horizon`, and returns the facts. `hold` names lanes that take no step:
 * a controller (`scheduler`, `kubelet/node-1`) or a watch (`scheduler Pod`).
 */
export function settle(world, { horizon = SETTLE_HORIZON, hold = [] as string[], limit = 20_000 } = {}) {
  const facts: any[] = [];
  for (let steps = 0; steps < limit; steps++) {
    const task = fairTask(world.agenda, ({ lane }) => !hold.includes(lane));
    if (!task && !isDue(world, horizon)) return facts;
    apply(world, task ? actionOf(task) : ADVANCE);
    facts.push(...world.facts);
  }
  throw new Error(`no rest within ${limit} steps`);
}

/** Lets exactly `duration` pass. */
export function wait(world, duration, options = {}) {
  const facts = settle(world, { ...options, horizon: 0 });
  for (world.waitUntil = world.now + duration; world.waitUntil !== undefined;) {
    apply(world, ADVANCE);
    facts.push(...world.facts, ...settle(world, { ...options, horizon: 0 }));
  }
  return facts;
}

export const request = (world, body): any => send(world, 'user', body);
export const all = (world, kind): any[] => listObjects(world.store, kind);

/**
 * All of a world's state as text, whatever its components remember. Left out are the frozen config, the
 * generators that a fork rebuilds from their logs, and the tables' copy-on-write flag.
 */
export function snapshot(world): string {
  const seen = new Map<object, number>();
  const texts = new WeakMap<object, string>();
  return JSON.stringify({ ...world, config: undefined }, function (field, value) {
    if (typeof value !== 'object' || value === null) return field === 'shared' && 'index' in this ? undefined : value;
    if (value instanceof Sync) return undefined;
    if (value instanceof Map || value instanceof Set) return [...value];
    if (isApiObject(value)) return texts.get(value) ?? texts.set(value, JSON.stringify(value)).get(value);
    // Only these lie on cycles. Other values may be shared in one world and equal copies in another.
    if (!['lane', 'informers', 'listeners', 'items', 'workQueue'].some((link) => link in value)) return value;
    if (seen.has(value)) return `#${seen.get(value)}`;
    seen.set(value, seen.size);
    return value;
  });
}
