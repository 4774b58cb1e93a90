// Builders and probes for tests of the controllers that own pods directly.
import { all, node, request, template } from '../../testing.ts';

export const nodes = (count, options = {}) => Array.from({ length: count }, (_, i) => node(`node-${i + 1}`, options));

/** `run` and `seconds` are the `kubeweave/run` annotations; the other options are the pod's. */
export function job(spec: any = {}, { run, seconds, ...pod }: any = {}) {
  const annotations = {
    ...(run && { 'kubeweave/run': run }),
    ...(seconds && { 'kubeweave/run-seconds': `${seconds}` }),
  };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'work', namespace: 'default' },
    spec: { template: template({ annotations, restartPolicy: 'Never', ...pod }), ...spec },
  };
}

export function cronJob(spec: any = {}, podOptions: any = {}, jobSpec: any = {}) {
  const jobTemplate = { spec: job(jobSpec, podOptions).spec };
  return { ...job(), kind: 'CronJob', spec: { schedule: '* * * * *', jobTemplate, ...spec } };
}

export const only = (world, kind) => all(world, kind)[0];
export const names = (world, kind) =>
  all(world, kind)
    .map((object) => object.metadata.name)
    .sort();

function expectOk(reply) {
  if (!reply.ok) throw new Error(reply.message);
}

function keyFor(kind, name) {
  return kind === 'Node' ? name : `default/${name}`;
}

export function patch(world, kind, name, body, subresource?) {
  const key = keyFor(kind, name);
  expectOk(request(world, { verb: 'patch', kind, key, patchType: 'strategic', patch: body, subresource }));
}

export function remove(world, kind, name, options?) {
  expectOk(request(world, { verb: 'delete', kind, key: keyFor(kind, name), options }));
}

export const withImage = (image) => ({ spec: { template: { spec: { containers: [{ name: 'main', image }] } } } });
export const images = (world) =>
  all(world, 'Pod')
    .map((pod) => pod.spec.containers[0].image)
    .sort();

export const writes = (facts, kind) =>
  facts.filter((fact) => fact.type === 'write' && fact.change.kind === kind).map((fact) => fact.change);

/** The seconds since the start at which objects of this kind were made. */
export function creationTimes(world, facts, kind) {
  const made = writes(facts, kind).filter((change) => !change.previous);
  return made.map(({ next }) => (Date.parse(next.metadata.creationTimestamp) - world.config.scenario.start) / 1000);
}

/** The pods that a controller created and deleted, in order: `+web-0`, `-web-0`. */
export function podChanges(facts, actor, label = (pod) => pod.metadata.name) {
  return facts
    .filter((fact) => fact.type === 'request' && fact.actor === actor && fact.request.kind === 'Pod' && fact.reply.ok)
    .filter(({ request }) => request.verb === 'create' || request.verb === 'delete')
    .map(({ request, reply }) => (request.verb === 'create' ? '+' : '-') + label(reply.value));
}
