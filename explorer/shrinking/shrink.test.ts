// Laws of the search and the shrinker.
import { describe, expect, it } from 'vitest';
import { nodesOf } from '../../model/environment/size.ts';
import { node, pod, scenario, workload } from '../../model/testing.ts';
import { explore } from '../../catalogue/testing.ts';
import { findingKey } from '../../run/finding.ts';
import { replayTrace } from '../../traces/replay.ts';
import { modelLauncher } from '../../run/run.ts';
import { isDisturbance } from '../../run/schedule.ts';
import { createTrace, MODEL_VERSION } from '../../traces/trace.ts';
import { sampler } from '../sampling/sampler.ts';
import { shrink } from './shrink.ts';
import { scenarioSize } from './smaller.ts';

const nodes = (count) => Array.from({ length: count }, (_, index) => node(`node-${index + 1}`));
const apart = {
  podAntiAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: [
      { labelSelector: { matchLabels: { app: 'web' } }, topologyKey: 'kubernetes.io/hostname' },
    ],
  },
};
const failing = {
  safety: [
    [...nodes(3), workload('Deployment', 'web', { replicas: 3 }, { cpu: '1' }), pod('other')],
    {
      bugs: ['release-on-deletion-timestamp'],
      faults: ['pod-delete', 'restart', 'watch-break'],
      properties: ['terminating-pods-held'],
    },
  ],
  stuck: [
    [...nodes(3), workload('Deployment', 'web', { replicas: 3 }, { affinity: apart }), pod('other')],
    { properties: ['rollout-completes', 'replicas-converge'] },
  ],
  livelock: [
    [...nodes(3), workload('Deployment', 'web', { replicas: 2 }, { tolerations: [{ operator: 'Exists' }] })],
    { faults: ['node-pressure', 'restart'], properties: ['no-churn'] },
  ],
} as const;
const traceOf = (counterexample) => JSON.parse(JSON.stringify(createTrace(counterexample, {} as any)));

describe.each(Object.entries(failing))('a %s failure', (kind, [objects, options]) => {
  it.each([1, 2, 3])(
    'replays as recorded, and shrinks to the same failure with one disturbance (seed %i)',
    async (seed) => {
      const [found] = (await explore(objects, { ...options, seed, runs: 1000, failFast: true })).counterexamples;
      expect(found.finding.kind).toBe(kind);
      expect(await replayTrace(traceOf(found))).toMatchObject({
        verdict: 'reproduced',
        finding: { message: found.finding.message },
      });

      const shrunk = await shrink(modelLauncher(), found);
      expect(findingKey(shrunk.finding)).toBe(findingKey(found.finding));
      expect(scenarioSize(shrunk.scenario)).toBeLessThan(scenarioSize(found.scenario));
      // The stuck rollout's message counts the nodes.
      expect(nodesOf(shrunk.scenario)).toHaveLength(kind === 'stuck' ? 3 : 1);
      expect(shrunk.actions.filter(isDisturbance)).toHaveLength(1);

      const replay = await replayTrace(traceOf(shrunk));
      expect(replay).toMatchObject({ verdict: 'reproduced', finding: { message: shrunk.finding.message } });
      expect(replay.steps).toHaveLength(shrunk.finding.length + 1);
      // It is not a cluster that simply lacks room.
      expect((await explore(shrunk.scenario, { runs: 1 })).counterexamples).toEqual([]);
    },
  );
});

describe('replay', async () => {
  const [objects, options] = failing.safety;
  const trace = traceOf((await explore(objects, { ...options, failFast: true, shrunk: true })).counterexamples[0]);

  it('says at which step and why a trace no longer applies', async () => {
    const { verdict, divergence } = await replayTrace({ ...trace, actions: trace.actions.slice(1) });
    expect(verdict).toBe('diverged');
    expect(divergence).toMatchObject({ step: 1, reason: 'scheduler has not queued default/other' });
  });

  it('fills routine gaps across versions, and passes once the defect is mended', async () => {
    const older = { ...trace, modelVersion: MODEL_VERSION + 1, actions: trace.actions.filter(isDisturbance) };
    expect(
      (
        await replayTrace({
          ...trace,
          modelVersion: older.modelVersion,
          actions: [{ actor: 'gone', verb: 'sync' }, ...trace.actions],
        })
      ).verdict,
    ).toBe('reproduced');
    expect(
      (await replayTrace({ ...trace, modelVersion: older.modelVersion, scenario: { ...trace.scenario, bugs: [] } }))
        .verdict,
    ).toBe('passes');
    expect((await replayTrace({ ...older, scenario: { ...trace.scenario, faults: [] } })).verdict).toBe('diverged');
  });
});

it('a run depends on its seed and number alone', async () => {
  const input = scenario([...nodes(2), workload('Deployment', 'web', { replicas: 2 })], {
    faults: ['restart', 'rollout', 'watch-break'],
  });
  const steps = async (seed, order) => {
    const sample = sampler(modelLauncher(), input, seed);
    const counts: number[] = [];
    for (const index of order) counts[index] = (await sample(index)).steps;
    return counts;
  };
  const order = [...Array(15).keys()];
  expect(await steps(1, order.toReversed())).toEqual(await steps(1, order));
  expect(await steps(2, order)).not.toEqual(await steps(1, order));
});

it("the user's operations happen in order, and none begins before a settle is over", async () => {
  const apply = (name) => ({ line: name, verb: 'apply', objects: [pod(name)] });
  const input = scenario(nodes(1), {
    operations: [apply('first'), { line: 'settle', verb: 'settle' }, apply('second')],
  });
  const firstWasRunning: boolean[] = [];
  const start = modelLauncher()(input);
  const observer = (world, action) => {
    if (action?.subject === 'second')
      firstWasRunning.push(world.store.tables.get('Pod').objects.get('default/first').status.phase === 'Running');
  };
  const sample = sampler(() => () => start(observer), input, 1);
  for (let index = 0; index < 40; index++) await sample(index);
  expect(firstWasRunning.length).toBeGreaterThanOrEqual(40);
  expect(firstWasRunning).not.toContain(false);
});
