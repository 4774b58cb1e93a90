// A cluster in which only the API server and the scheduler run, so that tests decide all else.
import { stopProcess } from '../client/process.ts';
import { findCondition } from '../objects/meta.ts';
import { all, boot, pod, request, settle } from '../testing.ts';
import { SCHEDULER } from './scheduler.ts';

export function cluster(objects, more = {}, broken = {}) {
  const world = boot(objects, more, broken);
  for (const name of [...world.processes.keys()]) if (name !== SCHEDULER) stopProcess(world, name);
  return world;
}

export function settled(objects, more = {}, broken = {}) {
  const world = cluster(objects, more, broken);
  settle(world);
  return world;
}

function must(world, body) {
  const reply = request(world, body);
  if (!reply.ok) throw new Error(reply.message);
}

const keyFor = (kind, name) => (kind === 'Node' ? name : `default/${name}`);

export const create = (world, object) => must(world, { verb: 'create', kind: object.kind, object });
export const remove = (world, name, { kind = 'Pod', grace = 0 } = {}) =>
  must(world, { verb: 'delete', kind, key: keyFor(kind, name), options: { gracePeriodSeconds: grace } });
export const patch = (world, kind, name, body) => {
  const subresource = body.status ? 'status' : undefined;
  must(world, { verb: 'patch', kind, key: keyFor(kind, name), patchType: 'merge', patch: body, subresource });
};

export const stored = (world, name) => all(world, 'Pod').find(({ metadata }) => metadata.name === name);
export const nodeOf = (world, name) => stored(world, name).spec.nodeName;
export const messageOf = (world, name) => findCondition(stored(world, name).status.conditions, 'PodScheduled')?.message;
export const memoryOf = (world): any => world.workQueues.get(SCHEDULER).memory;
export const cpuOn = (world, node) => memoryOf(world).snapshot.nodes.get(node)?.requested.cpu;
export const ofType = (facts, type) => facts.filter((fact) => fact.type === type);

export const priorityClass = (name, value, more = {}) => ({
  apiVersion: 'scheduling.k8s.io/v1',
  kind: 'PriorityClass',
  metadata: { name },
  value,
  ...more,
});

export const web = (name, options = {}) => pod(name, { labels: { app: 'web' }, ...options });
export const webTerm = (topologyKey, more = {}) => ({
  topologyKey,
  labelSelector: { matchLabels: { app: 'web' } },
  ...more,
});
export const spread = (topologyKey, more = {}) => ({
  topologySpreadConstraints: [webTerm(topologyKey, { maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...more })],
});
export const required = (kind, ...terms) => ({
  affinity: { [kind]: { requiredDuringSchedulingIgnoredDuringExecution: terms } },
});
