import { expect, test } from 'vitest';
import { node, pod } from '../../testing.ts';
import { apiServer } from '../testing.ts';

const priorityClass = (name, value, more = {}) => ({
  apiVersion: 'scheduling.k8s.io/v1',
  kind: 'PriorityClass',
  metadata: { name },
  value,
  ...more,
});

test("a pod's priority is its class's, else the global default's, else 0", () => {
  const api = apiServer();
  const { spec } = pod('any');
  const priorityOf = (name, podSpec = spec) => api.create({ ...pod(name), spec: podSpec }).value.spec.priority;
  expect(priorityOf('a')).toBe(0);
  const usual = api.create(priorityClass('usual', 5, { globalDefault: true })).value;
  expect([priorityOf('b'), priorityOf('c', { ...spec, priorityClassName: 'system-cluster-critical' })]).toEqual([
    5, 2e9,
  ]);
  expect(api.create(priorityClass('other', 6, { globalDefault: true })).code).toBe(403);
  api.remove(usual);
  expect(api.create({ ...pod('d'), spec }).value.spec).not.toHaveProperty('priorityClassName');
});

test('a missing class, or a priority that contradicts the class, is forbidden', () => {
  expect(apiServer().create(pod('a', { priorityClassName: 'missing' })).code).toBe(403);
  expect(apiServer().create(pod('a', { priority: 7 })).code).toBe(403);
});

test('a pod tolerates a lost node for the configured time, unless it says otherwise', () => {
  const api = apiServer({ settings: { 'default-unreachable-toleration-seconds': '20' } });
  const seconds = (name, tolerations?) =>
    api.create(pod(name, { tolerations })).value.spec.tolerations.map((each) => each.tolerationSeconds);
  expect(seconds('a')).toEqual([300, 20]);
  expect(seconds('b', [{ operator: 'Exists' }])).toEqual([undefined]);
});

test('a new node is tainted as not ready, unless the plugin is disabled', () => {
  expect(apiServer().create(node('a')).value.spec.taints).toEqual([
    { key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' },
  ]);
  const settings = { 'disable-admission-plugins': 'TaintNodesByCondition' };
  expect(apiServer({ settings }).create(node('a')).value.spec.taints).toBeUndefined();
});

test('under NodeRestriction a kubelet changes only its own node and pods', () => {
  const api = apiServer({ settings: { 'enable-admission-plugins': 'NodeRestriction' } });
  const [own, other] = ['a', 'b'].map((name) =>
    [node(name), pod(name, { nodeName: name })].map((each) => api.create(each).value),
  );
  Object.assign(api, { actor: 'kubelet/a' });
  const codes = ([machine, guest]) => [
    api.patch(machine, { metadata: { labels: { 'topology.kubernetes.io/zone': 'z' } } }).code,
    api.patch(guest, { status: { phase: 'Running' } }, 'status').code,
    api.remove(guest).code,
  ];
  expect([codes(own), codes(other)]).toEqual([
    [200, 200, 200],
    [403, 403, 403],
  ]);
  expect(api.patch(own[0], { spec: { taints: null } }).code).toBe(403);
  expect(api.patch(own[0], { metadata: { labels: { 'node-role.kubernetes.io/admin': '' } } }).code).toBe(403);
  expect(api.create(pod('c', { nodeName: 'a' })).code).toBe(403);
});

test('an object is stored after the write that charges it to a quota', () => {
  const api = apiServer();
  const hard = { pods: '1' };
  const quota = api.create({
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { name: 'team' },
    spec: { hard },
  }).value;
  api.patch(quota, { status: { hard, used: { pods: '0' } } }, 'status');
  const versions = [api.create(pod('a')), api.get(quota)].map(({ value }) => Number(value.metadata.resourceVersion));
  expect(versions).toEqual([api.store.revision, api.store.revision - 1]);
});
