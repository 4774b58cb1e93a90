// The real kube-scheduler places generated pods one at a time, and must pick a node that the model could have picked.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assemble } from '../model/assembly.ts';
import { controllerReference, findCondition, keyOf } from '../model/objects/meta.ts';
import { HOSTNAME_LABEL as HOST, ZONE_LABEL as ZONE } from '../model/objects/node.ts';
import { toTimestamp } from '../model/objects/time.ts';
import { findFeasibleNodes, fitError } from '../model/scheduler/feasibility.ts';
import { createMemory } from '../model/scheduler/memory.ts';
import { planPreemption } from '../model/scheduler/preemption.ts';
import { bestNodes } from '../model/scheduler/scores.ts';
import { charge, refund, setNode } from '../model/scheduler/snapshot.ts';
import { priorityClass } from '../model/scheduler/testing.ts';
import { node, pod, scenario, workload } from '../model/testing.ts';
import { withControlPlane } from './control-plane.ts';
import { liveReleases, scaled } from './testing.ts';

const one = fc.constantFrom;
const rarely = (arbitrary) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, { arbitrary, weight: 1 });
const list = (arbitrary) => fc.array(arbitrary, { minLength: 1, maxLength: 2 });
const app = one('owned', 'served', 'plain');
const weight = fc.integer({ min: 1, max: 100 });
const term = { topologyKey: one(HOST, ZONE), labelSelector: app.map((name) => ({ matchLabels: { app: name } })) };
const podAffinity = fc.record({
  requiredDuringSchedulingIgnoredDuringExecution: rarely(list(fc.record(term))),
  preferredDuringSchedulingIgnoredDuringExecution: list(fc.record({ weight, podAffinityTerm: fc.record(term) })),
});
const inZone = one('east', 'west').map((zone) => ({
  matchExpressions: [{ key: ZONE, operator: 'In', values: [zone] }],
}));
const constraint = fc.record({
  ...term,
  maxSkew: one(1, 2),
  whenUnsatisfiable: one('DoNotSchedule', 'ScheduleAnyway'),
});
const pods = fc.record({
  labels: fc.record({ app }),
  cpu: one(undefined, '100m', '250m', '700m', '1500m'),
  memory: one(undefined, '64Mi', '1Gi', '3Gi'),
  priorityClassName: rarely(one('mid', 'high')),
  tolerations: rarely(fc.constant([{ key: 'special', operator: 'Exists' }])),
  nodeSelector: rarely(fc.record({ [ZONE]: one('east', 'west') })),
  topologySpreadConstraints: rarely(fc.tuple(constraint)),
  affinity: fc.record({
    podAffinity: rarely(podAffinity),
    podAntiAffinity: rarely(podAffinity),
    nodeAffinity: rarely(
      fc.record({ preferredDuringSchedulingIgnoredDuringExecution: list(fc.record({ weight, preference: inZone })) }),
    ),
  }),
});

const NODES = [
  node('a', { cpu: '2', memory: '8Gi', labels: { [ZONE]: 'east' } }),
  node('b', { cpu: '3', memory: '6Gi', labels: { [ZONE]: 'east' } }),
  node('c', { cpu: '2', memory: '8Gi', pods: '5', labels: { [ZONE]: 'west' } }),
  node('d', { labels: { [ZONE]: 'west' }, taints: [{ key: 'special', effect: 'NoSchedule' }] }),
  node('e', { cpu: '1', labels: { [ZONE]: 'north' }, taints: [{ key: 'special', effect: 'PreferNoSchedule' }] }),
  node('f', { cpu: '2', memory: '4Gi' }),
];
const PODS_PER_ROUND = 25;
const named = (kind, name, more = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace: 'default' },
  ...more,
});

test.each(liveReleases)('%s filters, scores and preempts as the model does', async (kubernetes) => {
  await withControlPlane({ kubernetes, components: ['kube-scheduler'] }, async ({ client }) => {
    const send = async (request): Promise<any> => {
      const reply = await client.send(request);
      if (!reply.ok) throw new Error(reply.message);
      return reply.value;
    };
    const create = (object) => send({ verb: 'create', kind: object.kind, object });
    const patch = (object, body, subresource?) =>
      send({ verb: 'patch', kind: object.kind, key: keyOf(object), patchType: 'merge', patch: body, subresource });
    const remove = (each) =>
      client.send({ verb: 'delete', kind: 'Pod', key: keyOf(each), options: { gracePeriodSeconds: 0 } });
    const until = async (each, isDone) => {
      for (let tries = 0; tries < 3000; tries++, await sleep(10)) {
        const now = await send({ verb: 'get', kind: 'Pod', key: keyOf(each) });
        if (isDone(now)) return now;
      }
      throw new Error(`the scheduler did nothing about ${keyOf(each)}`);
    };

    await client.send({ verb: 'create', kind: 'ServiceAccount', object: named('ServiceAccount', 'default') });
    await Promise.all([priorityClass('mid', 10), priorityClass('high', 100)].map(create));
    const owner = await create(workload('ReplicaSet', 'owned'));
    const service = await create(
      named('Service', 'served', { spec: { selector: { app: 'served' }, ports: [{ port: 80 }] } }),
    );
    const memory = createMemory();
    const { snapshot } = memory;
    for (const each of NODES)
      setNode(snapshot, await patch(await create(each), { spec: { taints: each.spec.taints ?? null } }));
    await sleep(2000);
    const policies = assemble(scenario([], { kubernetes })).policies.scheduler;
    const model: any = { memory, policies, context: { list: () => [] } };
    const release = async (gone) => {
      for (const each of gone) refund(snapshot, each, each.spec.nodeName);
      await Promise.all(gone.map(remove));
    };

    const outcomes = new Set<string>();
    for (const [index, options] of fc.sample(pods, { seed: 1, numRuns: scaled(200), unbiased: true }).entries()) {
      if (index % PODS_PER_ROUND === 0) await release([...snapshot.nodes.values()].flatMap((info) => info.pods));
      const wanted: any = pod(`p${index}`, options);
      if (options.labels.app === 'owned') wanted.metadata.ownerReferences = [controllerReference(owner)];
      const created = await create(wanted);
      const real = await until(created, ({ status }) => findCondition(status.conditions, 'PodScheduled'));
      const diagnosis = findFeasibleNodes(memory, created);
      const { feasible, rejected, others } = diagnosis;
      const about = JSON.stringify(wanted);
      if (feasible.length > 0) {
        outcomes.add('bound');
        const best = bestNodes(policies.scores, { pod: created, feasible, snapshot, services: () => [service] });
        expect(best, about).toContain(real.spec.nodeName);
        // Distinct start times leave preemption no tie between victims.
        const startTime = toTimestamp(Date.UTC(2020, 0, 1, 0, index));
        charge(snapshot, await patch(real, { status: { startTime } }, 'status'), real.spec.nodeName);
        continue;
      }
      expect(real.spec.nodeName, about).toBeUndefined();
      const { candidates, message } = planPreemption(model, created, diagnosis);
      if (kubernetes === '1.34') {
        const expected = [fitError(NODES.length, rejected.values(), others), message].join(' ').trim();
        expect(findCondition(real.status.conditions, 'PodScheduled')?.message, about).toBe(expected);
      }
      const chosen = candidates.find((each) => each.node === real.status.nominatedNodeName);
      expect(chosen?.node ?? candidates[0]?.node, about).toBe(real.status.nominatedNodeName);
      outcomes.add(chosen ? 'preempted' : 'unschedulable');
      for (const victim of chosen?.victims ?? []) await until(victim, ({ metadata }) => metadata.deletionTimestamp);
      const leaving = (await client.list('Pod')).items.filter(({ metadata }) => metadata.deletionTimestamp);
      expect(leaving.map(keyOf).sort(), about).toEqual((chosen?.victims ?? []).map(keyOf).sort());
      await remove(created);
      await release(chosen?.victims ?? []);
    }
    expect([...outcomes].sort()).toEqual(['bound', 'preempted', 'unschedulable']);
  });
});
