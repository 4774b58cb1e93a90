// test/shards.slow.test.ts has the cases that shrink a failure, and every format.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { jobManifests } from '../../check/shards/job.ts';
import { kubeweave, scratch, web } from '../testing.ts';
import { setUp } from './testing.ts';

/** Text that does not compress. */
const noise = (bytes: number) => createHash('shake128', { outputLength: bytes }).digest('base64');
const configMap = (text: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c' }, data: { text } });

afterEach(() => void vi.unstubAllEnvs());

describe('merged shards', () => {
  it('count a repeated shard once, and are read from logs in any order, among other lines', async () => {
    const { shard, merge } = setUp(web(), configMap(noise(10_000)));
    const results = [await shard('1/2'), await shard('2/2')];
    const lines = [...results, await shard('1/2'), results[1]!.slice(0, 5000)].join('').split('\n');
    expect(Math.max(...lines.map(({ length }) => length))).toBeLessThan(4096);
    const log = lines.reverse().map((line) => `[pod/a/shard] 2025-01-01T00:00:00Z ${line}\r\nSearching, 5%\r\n`);
    const clean = await merge(results);
    expect(clean.report).toContain('No violation found in 5 runs');
    expect(await merge([log.join('')])).toEqual(clean);
  });

  it('do not pass with a shard that is missing, cut short, damaged or interrupted', async () => {
    const { check, shard, merge } = setUp(web(), configMap(noise(10_000)));
    const [first, second] = [await shard('1/2'), await shard('2/2')];
    const stopped = await kubeweave([...check, '--shard', '2/2', '--defer-verdict'], {
      catchInterrupt: () => AbortSignal.abort(),
    });
    expect(stopped.status).toBe(3);
    for (const [text, lack] of [
      ['', 'missing'],
      [second.slice(0, 5000), 'cut short'],
      [second.slice(5000), 'cut short'],
      [second.slice(0, 100) + second.slice(101), 'cut short'],
      [stopped.stdout, 'interrupted'],
    ]) {
      const { status, report, stderr } = await merge([first, text!]);
      expect([status, report, stderr]).toEqual([
        3,
        ...Array(2).fill(expect.stringContaining(`shard 2 of 2 is ${lack}`)),
      ]);
    }
    expect((await merge([first, stopped.stdout, second])).status).toBe(0);
    expect(await merge([first.slice(0, 100)])).toMatchObject({ status: 3, stderr: expect.stringContaining('1/2') });
  });

  it('are refused when they are of different checks, of a later format, or absent', async () => {
    const { shard, merge } = setUp(web());
    const first = await shard('1/2');
    for (const [other, message] of [
      [await shard('2/2', '--seed', '2'), 'differ in the seed'],
      [await shard('2/2', '--runs', '2'), 'differ in the budget'],
      [await shard('2/3'), 'differ in the number of shards'],
      [await setUp(web(2)).shard('2/2'), 'differ in the input'],
      [first.replace(':v1:', ':v2:'), 'upgrade kubeweave'],
    ])
      expect(await merge([first, other!])).toMatchObject({ status: 2, stderr: expect.stringContaining(message!) });
    expect(await merge(['hello'])).toMatchObject({ status: 2, stderr: expect.stringContaining("no shard's result") });
  });

  // Never write this file again: every later release must read it.
  it('are read from the logs of format 1', async () => {
    const { out } = scratch();
    const merge = ['merge', 'cli/commands/testdata/shards-format-1', '--out', out];
    expect((await kubeweave([...merge, '--format', 'json'])).json()).toMatchObject({
      ...{ verdict: 'violation', runs: 12, interrupted: false },
      violations: [{ property: 'no-churn', place: { file: 'examples/eviction-storm.yaml', line: 17 } }],
    });
    expect((await kubeweave(merge)).stdout).toContain('replaces pods without end');
  });
});

describe('a shard', () => {
  it('may be dealt no run', async () => {
    const result = await kubeweave([...setUp(web()).check, '--shard', '9/9', '--format', 'json']);
    expect([result.status, result.json().runs]).toEqual([0, 0]);
  });

  it("takes its index from the pod's", async () => {
    const { shard } = setUp(web());
    vi.stubEnv('JOB_COMPLETION_INDEX', '2');
    for (const form of ['auto/3', '3']) expect(await shard(form)).toContain('Shard 3/3 did');
  });

  it.each([
    [['--shard', '0/2'], 'I from 1 to N'],
    [['--shard', '3/2'], 'I from 1 to N'],
    [['--shard', '2'], 'JOB_COMPLETION_INDEX is "2"'],
    [['--shard', '3', '--seed', 'random'], 'the same seed'],
    [['--shard', '3', '--format', 'sarif'], 'to merge'],
    [['--shard', '3', '--packed', '.'], 'only --workers and --out'],
    [['--defer-verdict'], 'need --shard'],
  ])('refuses %j', async (flags, message) => {
    vi.stubEnv('JOB_COMPLETION_INDEX', '2');
    const result = await kubeweave([...setUp(web()).check, ...flags]);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });

  it('refuses an exhaustive search', async () => {
    const result = await kubeweave(['check', scratch().file('web.yaml', web()), '--exhaustive', '--shard', '1/2']);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('cannot be split') });
  });
});

describe('a Job', () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'key' }, stringData: { key: 'hunter2' } };
  const JOB = ['--shards', '1', '--image', 'kubeweave:1'];

  it("runs the same check, with one seed, the user's text as it is and no Secret's data", async () => {
    const { check, outcome, merge } = setUp(web(), secret);
    const line = ['--do', 'annotate deploy/web note=$(HOME)'];
    const { stdout } = await kubeweave(['job', ...check.slice(1), ...line, '--seed', 'random', ...JOB]);
    const [map, job] = parseAllDocuments(stdout).map((document) => document.toJS());
    const { args } = job.spec.template.spec.containers[0];
    expect(args.join()).not.toContain('$');

    const { folder } = scratch();
    const packed = Buffer.from(map.binaryData['part-01'], 'base64');
    writeFileSync(join(folder, 'part-01'), packed);
    vi.stubEnv('JOB_COMPLETION_INDEX', '0');
    const log = (await kubeweave(args.map((arg) => (arg === '/input' ? folder : arg)))).stdout;
    const result = Buffer.from(log.split(':')[5]!, 'base64url');
    for (const text of [packed, result].map((bytes) => String(brotliDecompressSync(bytes)))) {
      expect(text).toContain('$(HOME)');
      expect(text).toContain('"Secret"');
      expect(text).not.toMatch(new RegExp(`hunter2|${btoa('hunter2').slice(0, 8)}`));
    }
    const [, seed] = /seed (\d+)/.exec(stdout)!;
    expect(await merge([log])).toEqual(await outcome([...check, ...line, '--seed', seed!]));
  });

  it('refuses an input whose results would not fit in a log', () => {
    expect(() => jobManifests({ noise: noise(3_300_000) } as any, { shards: 1, image: 'a' })).toThrow('a Job takes 3');
  });

  it('spreads a big input over ConfigMaps that kubectl can apply', async () => {
    const { check } = setUp(web(), configMap(noise(200_000)));
    const { items } = (await kubeweave(['job', ...check.slice(1), ...JOB, '--format', 'json'])).json();
    expect(items.map(({ kind }) => kind)).toEqual(['ConfigMap', 'ConfigMap', 'Job']);
    for (const item of items) expect(JSON.stringify(item).length).toBeLessThan(256 * 1024);
  });
});
