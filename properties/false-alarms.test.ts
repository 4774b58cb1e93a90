// A seeded slice of `npm run soak`.
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadScenario } from '../manifests/load.ts';
import { soundClusters } from './clusters/index.ts';
import { searchCluster, shrunkFalseAlarm } from './false-alarms.ts';

describe('generated clusters', () => {
  const clusters = fc.sample(soundClusters, { seed: 1, numRuns: 100 });

  it('load, with no behaviour that the model leaves out', () => {
    const unmodelled = clusters.flatMap((objects) => loadScenario([{ objects }]).unmodelled);
    expect(unmodelled.filter(({ affectsBehaviour }) => affectsBehaviour)).toEqual([]);
  });

  it('hold every kind of workload, and what constrains one', () => {
    const kinds = new Set(clusters.flat().map(({ kind }) => kind));
    const workloads = 'Deployment StatefulSet DaemonSet Job CronJob ReplicaSet ReplicationController Pod';
    const others = 'PodDisruptionBudget HorizontalPodAutoscaler ResourceQuota PersistentVolumeClaim Service';
    expect(`${workloads} ${others}`.split(' ').filter((kind) => !kinds.has(kind))).toEqual([]);
  });

  // In the last, a rollout was once undone while it waited out its minReadySeconds.
  it.each([...Array.from({ length: 11 }, (_, index) => index + 1), 11_630])(
    'raise no false alarm on seed %i',
    async (seed) => {
      const { traces, verdict, undecided } = await searchCluster(seed, 8);
      expect(traces.map(({ finding }) => finding.message)).toEqual([]);
      expect(verdict).not.toBe('violation');
      expect(undecided).toBe(0);
    },
  );

  it('shrink to one workload when the model is broken', async () => {
    const alarm = await shrunkFalseAlarm(1, 8, ['release-on-deletion-timestamp']);
    expect(alarm?.report).toContain('terminating-pods-held');
    expect(alarm?.yaml.match(/^\s+containers:/gm)).toHaveLength(1);
  });
});
