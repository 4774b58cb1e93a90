import { describe, expect, it } from 'vitest';
import { loadScenario } from '../manifests/load.ts';
import { node, workload } from '../model/testing.ts';
import { runBatch, sampler } from '../explorer/sampler.ts';
import { modelLauncher } from '../traces/run.ts';
import { checkLoaded } from './check.ts';
import { Pool } from './pool.ts';
import { WHOLE } from './shards/deal.ts';

describe('a check', () => {
  it('can be interrupted in the middle of one long run', async () => {
    const objects = [node('node-1', { pods: '1000' }), workload('Deployment', 'web', { replicas: 400 })];
    const interrupt = new AbortController();
    const result = await checkLoaded(loadScenario([{ objects }]), {
      signal: interrupt.signal,
      onProgress: () => interrupt.abort(),
    });
    expect(result).toMatchObject({ verdict: 'inconclusive', inconclusive: 'interrupted', runs: 0 });
  });

  it('gets from a worker thread the very runs that it would do itself', async () => {
    const { scenario } = loadScenario(['examples/eviction-storm.yaml']);
    const batch = { from: 1, count: 20 };
    const batches = [batch];
    let result;
    const pool = await Pool.start(
      1,
      { scenario, seed: 5, shard: WHOLE },
      { onBatch: (_batch, summaries) => (result = summaries), onLost: (error) => (result = error) },
    );
    await expect.poll(() => (pool.fill(() => batches.pop()), result), { timeout: 60_000 }).toBeDefined();
    await pool.stop();
    expect(result).toEqual(await runBatch(sampler(modelLauncher(), scenario, 5), batch.from, batch.count));
  });
});
