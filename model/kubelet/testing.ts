// Short ways to act on and look at pods and nodes in tests.
import { getObject } from '../apiserver/store.ts';
import { all, request } from '../testing.ts';
import { runningPods } from './machine.ts';

export const getPod = (world, name): any => getObject(world.store, 'Pod', `default/${name}`);
export const getNode = (world, name): any => getObject(world.store, 'Node', name);
export const create = (world, object) => request(world, { verb: 'create', kind: object.kind, object });
export const remove = (world, name, options = {}) =>
  request(world, { verb: 'delete', kind: 'Pod', key: `default/${name}`, options });
export const patchNode = (world, key, patch) =>
  request(world, { verb: 'patch', kind: 'Node', key, patchType: 'merge', patch });

export const condition = (object, type) => object.status.conditions?.find((each) => each.type === type);
export const taints = (world, name) => (getNode(world, name).spec.taints ?? []).map(shortTaint);
export const shortTaint = ({ key, effect }) => `${key.replace('node.kubernetes.io/', '')}:${effect}`;
export const running = (world, name) => runningPods(world.machines.get(name)).map((pod) => pod.metadata.name);
export const ofType = (facts, type) => facts.filter((fact) => fact.type === type);
export const writes = (facts, kind) => ofType(facts, 'write').filter(({ change }) => change.kind === kind);

/** Each pod's reason, or else its phase, by name. */
export const states = (world) =>
  Object.fromEntries(all(world, 'Pod').map(({ metadata, status }) => [metadata.name, status.reason ?? status.phase]));

export const runs = (run, seconds?) => ({
  annotations: { 'kubeweave/run': run, ...(seconds && { 'kubeweave/run-seconds': String(seconds) }) },
});

export const tasks = (world) => world.agenda.tasks.map(({ lane }) => lane);
export const timers = (world) => world.timers.map(({ workQueue, key }) => `${workQueue.actor} ${key}`);
