import { describe, expect, it, vi } from 'vitest';
import { loadScenario } from '../manifests/load.ts';
import { node, workload } from '../model/testing.ts';
import { runBatch, sampler } from '../explorer/sampling/sampler.ts';
import { STORM, web } from '../cli/testing.ts';
import { tellStory } from '../report/story.ts';
import { type Launcher, modelLauncher } from '../run/run.ts';
import { checkLoaded } from './check.ts';
import { Pool } from './pool.ts';
import { WHOLE } from './shards/deal.ts';
import { tellStories } from './stories.ts';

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

  describe('that meets an internal error', () => {
    const loaded = (objects) => loadScenario([{ objects }], { runs: 9, faults: ['none'], nodes: 1, nodeSize: 'cpu=1' });
    const breaking = (isBroken: (started: number) => boolean): Launcher => {
      let started = 0;
      return (scenario) => {
        const start = modelLauncher()(scenario);
        // An observed run is never forked, so each one starts here.
        return (observer = () => {}) => (isBroken(started++) ? Promise.reject(new Error('boom')) : start(observer));
      };
    };

    it('keeps the findings of earlier runs, and leaves unshrunk what it cannot shrink', async () => {
      const warnings: string[] = [];
      const launcher = breaking((started) => started > 3);
      const result = await checkLoaded(loaded([STORM]), { launcher, onWarning: (text) => warnings.push(text) });
      expect(result).toMatchObject({ verdict: 'violation', interrupted: true });
      expect(result.runs).toBeGreaterThan(0);
      expect(warnings).toEqual([expect.stringMatching(/ended early.*boom/), expect.stringMatching(/not shrunk.*boom/)]);
      expect((await tellStory(result.traces[0]!)).verdict).toBe('reproduced');

      const [story] = await tellStories(result.traces, launcher, (text) => warnings.push(text));
      expect([story!.headline, warnings[2]]).toEqual([
        expect.stringContaining('without end'),
        expect.stringMatching(/cannot be told.*boom/),
      ]);
    });

    it('keeps what an exhaustive search found and cannot shrink', async () => {
      const onWarning = vi.fn();
      const launcher = vi.fn(breaking(() => true)).mockImplementationOnce(modelLauncher());
      const result = await checkLoaded({ ...loaded([STORM]), search: { exhaustive: true } }, { launcher, onWarning });
      expect(result.verdict).toBe('violation');
      expect(onWarning).toHaveBeenCalledWith(expect.stringMatching(/not shrunk.*boom/));
    });

    it('never passes', async () => {
      const launcher = breaking((started) => started > 3);
      await expect(checkLoaded(loaded([web()]), { launcher })).rejects.toThrow('boom');
    });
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
