import { describe, expect, it } from 'vitest';
import { api } from '../model/client/api.ts';
import { enqueueSelf, watch } from '../model/client/controller.ts';
import { startProcess } from '../model/client/process.ts';
import { eventFor } from '../model/apiserver/watch.ts';
import { node, pod, scenario, workload } from '../model/testing.ts';
import { explore, search } from '../catalogue/testing.ts';
import { endRun } from './ending.ts';
import { modelLauncher } from './run.ts';

const map = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'flag', namespace: 'default' },
  data: { value: '0' },
};

/** Ends a run in which a controller rewrites a ConfigMap with `next(value, now)`, while that differs. */
async function withWriter(next, timer?: number) {
  const run = await modelLauncher()(scenario([map], { properties: ['no-churn'] }))();
  const { start } = run.world.config.scenario;
  const writer = {
    name: 'writer',
    memory: () => ({}),
    watches: [watch('ConfigMap', enqueueSelf)],
    start: (context) => timer && context.enqueueAfter('default/flag', timer),
    *sync(key, sync) {
      const current = sync.get('ConfigMap', key);
      yield* api.update({ ...current, data: { value: String(next(Number(current.data.value), sync.now() - start)) } });
    },
  };
  startProcess(run.world, 'writer', { controllers: [writer] });
  return { outcome: await endRun(run), findings: [...run.findings.values()] };
}

describe('no-churn', () => {
  it('fires for a write that returns to the same state for ever', async () => {
    const { outcome, findings } = await withWriter((value) => 1 - value);
    expect(outcome).toBe('livelock');
    expect(findings).toMatchObject([{ property: 'no-churn', cause: 'rewritten:ConfigMap', kind: 'livelock' }]);
  });

  it('does not fire for a loop that a pending timer ends', async () => {
    expect(await withWriter((value, now) => (now < 60_000 ? 1 - value : 0), 60_000)).toEqual({
      outcome: 'rest',
      findings: [],
    });
  });

  it('does not fire for a counter that runs out', async () => {
    expect(await withWriter((value) => Math.min(500, value + 1))).toEqual({ outcome: 'rest', findings: [] });
  });

  it('calls an exhausted step budget undecided, never a violation', async () => {
    expect(await withWriter((value) => value + 1)).toEqual({ outcome: 'undecided', findings: [] });
  });

  const tolerant = { tolerations: [{ operator: 'Exists' }] };
  const nodes = [node('node-1'), node('node-2')];

  it('finds an eviction storm once, whatever the pressure, and names the toleration', async () => {
    const findings = await search([...nodes, workload('Deployment', 'web', {}, tolerant)], {
      faults: ['node-pressure'],
      runs: 60,
    });
    expect(findings).toMatchObject([
      { property: 'no-churn', cause: 'failed:Evicted', object: 'Deployment/default/web' },
    ]);
    expect(findings[0].remedy).toContain('{operator: Exists}');
  });

  it("takes a DaemonSet's back-off for rest", async () => {
    expect(
      await search([...nodes, workload('DaemonSet', 'agent', {}, tolerant)], { faults: ['node-pressure'], runs: 60 }),
    ).toEqual([]);
  });

  it('finds the loop of a DaemonSet that surges, and so has no back-off', async () => {
    const updateStrategy = { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
    const findings = await search([...nodes, workload('DaemonSet', 'agent', { updateStrategy })], {
      faults: ['node-pressure'],
      runs: 10,
    });
    expect(findings).toMatchObject([{ property: 'no-churn', remedy: expect.stringContaining('maxSurge') }]);
  });

  it('marks a finding that the workload accepts', async () => {
    const web: any = workload('Deployment', 'web', {}, tolerant);
    web.metadata.annotations = { 'kubeweave/accept': 'drain-completes, no-churn' };
    expect(await search([...nodes, web], { faults: ['node-pressure'], runs: 6 })).toMatchObject([
      { property: 'no-churn', accepted: true },
    ]);
  });
});

describe('no-lost-wakeup', () => {
  const objects = [node('node-1'), workload('ReplicaSet', 'web', { replicas: 1 })];
  const options = { faults: ['watch-break', 'pod-delete'], runs: 1500, failFast: true };

  it('fires for the ReplicaSet whose pod comes and goes inside a watch gap', async () => {
    const findings = await search(objects, { ...options, properties: ['replicas-converge', 'no-lost-wakeup'] });
    expect(findings).toMatchObject([{ property: 'no-lost-wakeup', object: 'ReplicaSet/default/web' }]);
  });

  it('is the only property that needing the resync breaks', async () => {
    const { tally } = await explore(objects, { ...options, properties: ['no-lost-wakeup'] });
    expect(await search(objects, { ...options, runs: tally.runs })).toEqual([]);
  });
});

describe('no-lost-delete', () => {
  it('fires when a watch drops DELETED events', async () => {
    const dropDeletes = (change, filter) => (change.next ? eventFor(change, filter) : undefined);
    const findings = await search([node('node-1'), pod('web')], {
      faults: ['pod-delete'],
      properties: ['no-lost-delete'],
      broken: { apiServer: { eventFor: dropDeletes } },
    });
    expect(findings).toContainEqual(expect.objectContaining({ property: 'no-lost-delete', cause: 'cache' }));
  });
});
