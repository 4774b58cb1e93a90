import { describe, expect, test } from 'vitest';
import { releaseNamed } from '../releases/index.ts';
import { node, pod, workload } from '../testing.ts';
import { restore } from './server.ts';
import { compact } from './store.ts';
import { apiServer, UNFINISHED, withMetadata } from './testing.ts';
import { watchFrom } from './watch-from.ts';

function withPod(options = {}, metadata = {}, policies = {}) {
  const api = apiServer({ policies });
  return { api, stored: api.create(withMetadata(pod('a', options), metadata)).value };
}
const BOUND = { nodeName: 'node-1' };
const HELD = { finalizers: ['example.com/hold'] };
const types = (events) => events.map((event) => event.type);

describe('writes', () => {
  test('a stale resourceVersion conflicts, even with identical content', () => {
    const { api, stored } = withPod();
    const { resourceVersion } = stored.metadata;
    const current = api.patch(stored, { metadata: { labels: { app: 'web' } } }).value;
    expect(api.update(withMetadata(current, { resourceVersion }))).toMatchObject({ code: 409, reason: 'Conflict' });
    expect(api.patch(stored, { metadata: { resourceVersion } })).toMatchObject({ code: 409, reason: 'Conflict' });
  });

  test('an update with no resourceVersion is unconditional, except for a Lease', () => {
    const { api, stored } = withPod();
    api.patch(stored, { metadata: { labels: { app: 'web' } } });
    expect(api.update(withMetadata(stored, { resourceVersion: undefined })).value.metadata.labels).toBeUndefined();
    const lease = {
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata: { name: 'a', namespace: 'default' },
    };
    expect([api.update(lease).code, api.update(lease).code]).toEqual([201, 422]);
  });

  test('a write that changes nothing, or sends a status to the main resource, keeps the version and makes no event', () => {
    const { api, stored } = withPod();
    const replies = [
      api.update(structuredClone(stored)),
      api.patch(stored, { metadata: { labels: {}, finalizers: [] } }),
      api.update({ ...stored, status: { phase: 'Running' } }),
    ];
    for (const reply of replies) expect(reply).toEqual({ ok: true, code: 200, value: stored });
    expect(api.eventsAfter(stored)).toEqual([]);
  });

  test('a name is created once, and gets a new UID when it is used again', () => {
    const { api, stored } = withPod();
    expect(api.create(pod('a'))).toMatchObject({ code: 409, reason: 'AlreadyExists' });
    api.remove(stored);
    const { uid } = api.create(pod('a')).value.metadata;
    expect(uid).toMatch(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
    expect(uid).not.toBe(stored.metadata.uid);
  });

  test('a wrong UID conflicts in an update or a precondition, and is invalid in a patch', () => {
    const { api, stored } = withPod();
    expect(api.update(withMetadata(stored, { uid: 'other' })).code).toBe(409);
    expect(api.remove(stored, { preconditions: { uid: 'other' } }).code).toBe(409);
    expect(api.remove(stored, { preconditions: { resourceVersion: '1' } }).code).toBe(409);
    expect(api.patch(stored, { metadata: { uid: 'other' } }, 'status').code).toBe(422);
  });

  test('a Failed pod may be set Running again, and enters the filtered watch anew', () => {
    const { api, stored } = withPod();
    const failed = api.patch(stored, { status: { phase: 'Failed' } }, 'status').value;
    expect(api.patch(stored, { status: { phase: 'Running' } }, 'status').code).toBe(200);
    const events = api.eventsAfter(stored, UNFINISHED);
    expect(types(events)).toEqual(['DELETED', 'ADDED']);
    expect(events[0].object).toEqual(withMetadata(stored, { resourceVersion: failed.metadata.resourceVersion }));
  });

  test("a generation follows the spec, a Deployment's annotations and the start of deletion", () => {
    const api = apiServer();
    const web = api.create(workload('Deployment', 'web')).value;
    const replies = [
      api.patch(web, { metadata: { labels: { a: 'b' } } }),
      api.patch(web, { spec: { replicas: 9 }, status: { replicas: 1 } }, 'status'),
      api.patch(web, { spec: { replicas: 2 } }),
      api.patch(web, { metadata: { annotations: { a: 'b' } } }),
      api.remove(web, { propagationPolicy: 'Foreground' }),
    ];
    expect(replies.map((reply) => reply.value.metadata.generation)).toEqual([1, 1, 2, 3, 4]);
  });

  test('the scale subresource changes only the replica count', () => {
    const api = apiServer();
    const web = api.create(workload('Deployment', 'web')).value;
    const scale = api.patch(web, { spec: { replicas: 4 } }, 'scale').value;
    expect(scale).toMatchObject({ kind: 'Scale', spec: { replicas: 4 }, status: { selector: 'app=web' } });
    expect(api.get(web).value.spec).toEqual({ ...web.spec, replicas: 4 });
    expect(api.get(api.create(pod('a')).value, 'scale').code).toBe(404);
  });

  test('a malformed object is refused, whatever its kind', () => {
    for (const kind of ['Pod', 'Deployment', 'DaemonSet', 'StatefulSet', 'Job', 'CronJob', 'ReplicationController']) {
      for (const spec of [undefined, {}, 'text', { containers: 1, template: [], tolerations: {}, jobTemplate: 1 }]) {
        const object = { ...pod('a'), kind, spec };
        const reply = apiServer().send({ verb: 'create', kind, object, fieldManager: 'test' });
        expect([400, 422], `${kind} ${JSON.stringify(spec)}`).toContain(reply.code);
      }
    }
  });

  test('a restored pod keeps its UID, status and times, and gains defaults and a priority', () => {
    const api = apiServer();
    const metadata = { uid: 'kept', creationTimestamp: '2020-01-01T00:00:00Z' };
    const status = { phase: 'Running' };
    restore(api, 'Pod', { ...withMetadata(pod('a', { priorityClassName: 'system-node-critical' }), metadata), status });
    expect(api.get(pod('a')).value).toMatchObject({
      metadata,
      status,
      spec: { restartPolicy: 'Always', priority: 2_000_001_000 },
    });
  });
});

describe('binding', () => {
  test('a bound, terminating or missing pod cannot be bound', () => {
    const { api, stored } = withPod();
    expect([api.bind(stored, 'node-1').code, api.bind(stored, 'node-1').code]).toEqual([201, 409]);
    const terminating = api.remove(api.create(withMetadata(pod('b'), HELD)).value).value;
    expect([api.bind(terminating, 'node-1').code, api.bind(pod('c'), 'node-1').code]).toEqual([409, 404]);
  });

  test('a wrong UID conflicts, but not in older releases', () => {
    const codes = [{}, releaseNamed('1.25').policies.apiServer].map(
      (policies) => withPod({}, {}, policies).api.bind(pod('a'), 'node-1', 'other').code,
    );
    expect(codes).toEqual([409, 201]);
  });

  test.each(['small', 'missing'])('a %s node is no obstacle', (name) => {
    const { api, stored } = withPod({ cpu: '4' });
    api.create(node('small', { cpu: '1' }));
    expect(api.bind(stored, name).code).toBe(201);
    expect(api.get(stored).value).toMatchObject({
      spec: { nodeName: name },
      status: { conditions: [{ type: 'PodScheduled', status: 'True' }] },
    });
  });
});

describe('deletion', () => {
  test('an unbound or terminal pod goes at once, in two events', () => {
    const unbound = withPod();
    const terminal = withPod(BOUND);
    terminal.stored = terminal.api.patch(terminal.stored, { status: { phase: 'Failed' } }, 'status').value;
    for (const { api, stored } of [unbound, terminal]) {
      api.remove(stored);
      expect(types(api.eventsAfter(stored))).toEqual(['MODIFIED', 'DELETED']);
    }
    expect(terminal.api.eventsAfter(terminal.stored, UNFINISHED)).toEqual([]);
  });

  test('a repeated delete or a longer grace changes nothing, and a shorter grace counts from the first', () => {
    const { api, stored } = withPod(BOUND);
    const first = api.remove(stored).value;
    api.now += 5000;
    expect(api.remove(stored).value).toBe(first);
    expect(api.remove(stored, { gracePeriodSeconds: 60 }).value).toBe(first);
    const shortened = (gracePeriodSeconds) => api.remove(stored, { gracePeriodSeconds }).value.metadata;
    expect(shortened(10)).toMatchObject({ deletionTimestamp: '2026-01-01T00:00:10Z', deletionGracePeriodSeconds: 10 });
    expect(shortened(3)).toMatchObject({ deletionTimestamp: '2026-01-01T00:00:05Z', deletionGracePeriodSeconds: 1 });
  });

  test('a terminating object takes no new finalizer', () => {
    const { api, stored } = withPod(BOUND);
    api.remove(stored);
    expect(api.patch(stored, { metadata: HELD }).code).toBe(422);
  });

  test('removing the last finalizer is one DELETED, whose body still lists it', () => {
    const { api, stored } = withPod({}, HELD);
    const terminating = api.remove(stored).value;
    api.patch(stored, { metadata: { finalizers: null } });
    expect(api.eventsAfter(terminating)).toMatchObject([{ type: 'DELETED', object: { metadata: HELD } }]);
  });

  test('a delete that would drop the last finalizer conflicts with any resourceVersion precondition', () => {
    const api = apiServer();
    const orphaning = api.remove(api.create(workload('ReplicaSet', 'a')).value, { propagationPolicy: 'Orphan' }).value;
    const preconditions = { resourceVersion: orphaning.metadata.resourceVersion };
    expect(api.remove(orphaning, { propagationPolicy: 'Background', preconditions }).code).toBe(409);
    expect([api.remove(orphaning, { propagationPolicy: 'Background' }).code, api.get(orphaning).code]).toEqual([
      200, 404,
    ]);
  });

  test('a Job orphans its pods unless told otherwise, and a ReplicaSet does not', () => {
    const api = apiServer();
    const { template } = workload('Job', 'a', {}, { restartPolicy: 'Never' }).spec;
    const job = api.create({ ...workload('Job', 'a'), apiVersion: 'batch/v1', spec: { template } }).value;
    expect(api.remove(job).value.metadata.finalizers).toEqual(['orphan']);
    expect(api.remove(job, { propagationPolicy: 'Foreground' }).value.metadata.finalizers).toEqual([
      'foregroundDeletion',
    ]);
    const replicaSet = api.create(workload('ReplicaSet', 'a')).value;
    api.remove(replicaSet);
    expect(api.get(replicaSet).code).toBe(404);
  });
});

describe('eviction', () => {
  function guarded(counts, ready = 'True') {
    const { api, stored } = withPod(BOUND);
    api.patch(stored, { status: { phase: 'Running', conditions: [{ type: 'Ready', status: ready }] } }, 'status');
    const budget = {
      ...pod('budget'),
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      spec: { selector: {}, minAvailable: 1 },
    };
    api.create(budget);
    api.patch(budget, { status: { observedGeneration: 1, ...counts } }, 'status');
    return { api, stored, budget };
  }

  test('it charges the budget, marks the pod, then deletes it', () => {
    const { api, stored, budget } = guarded({ disruptionsAllowed: 1 });
    expect(api.evict(stored).code).toBe(201);
    expect(api.store.history.slice(-3).map((change) => change.kind)).toEqual([budget.kind, 'Pod', 'Pod']);
    expect(api.get(budget).value.status).toMatchObject({
      disruptionsAllowed: 0,
      disruptedPods: { a: '2026-01-01T00:00:00Z' },
    });
    expect(api.get(stored).value.status.conditions.at(-1).type).toBe('DisruptionTarget');
  });

  test.each([
    ['a spent budget', { disruptionsAllowed: 0 }, 'True', 429],
    ['a budget that its controller has not seen', { disruptionsAllowed: 1, observedGeneration: 0 }, 'True', 429],
    ['an unready pod of a healthy application', { currentHealthy: 1, desiredHealthy: 1 }, 'False', 201],
    ['an unready pod of an unhealthy application', { currentHealthy: 0, desiredHealthy: 1 }, 'False', 429],
  ])('%s', (_name, counts, ready, code) => {
    const { api, stored } = guarded(counts, ready);
    expect(api.evict(stored).code).toBe(code);
  });

  test('a wrong UID is blamed on the budget when the pod would go for free', () => {
    const codes = ['True', 'False'].map((ready) => {
      const { api, stored } = guarded({ disruptionsAllowed: 1, currentHealthy: 1, desiredHealthy: 1 }, ready);
      return api.evict(stored, { preconditions: { uid: 'other' } }).code;
    });
    expect(codes).toEqual([409, 429]);
  });

  test('a pod under two budgets cannot be evicted', () => {
    const { api, stored, budget } = guarded({ disruptionsAllowed: 1 });
    api.create(withMetadata(budget, { name: 'second' }));
    expect(api.evict(stored).code).toBe(500);
  });
});

test('a watch resumes from a version that is remembered, and gets 410 from one that was compacted', () => {
  const { api, stored } = withPod();
  const second = api.create(pod('b')).value;
  api.create(pod('c'));
  compact(api.store, Number(second.metadata.resourceVersion));
  expect(types(api.eventsAfter(second))).toEqual(['ADDED']);
  expect(watchFrom(api, 'Pod', undefined, stored.metadata.resourceVersion)).toMatchObject({
    code: 410,
    reason: 'Expired',
  });
});
