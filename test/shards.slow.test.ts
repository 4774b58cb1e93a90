// Shards against the one check that they stand for.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { WHOLE } from '../check/shards/deal.ts';
import { resultLines } from '../check/shards/lines.ts';
import { runShard } from '../check/shards/run.ts';
import { setUp } from '../cli/commands/testing.ts';
import { CHECK_FORMATS } from '../cli/flags.ts';
import { packageVersion } from '../cli/package.ts';
import { kubeweave, scratch, web } from '../cli/testing.ts';
import { loadScenario } from '../manifests/load.ts';
import { workload } from '../model/testing.ts';
import { start, untimed } from './testing.ts';

async function outcome(argv: string[]) {
  const { folder } = scratch();
  const { status, stdout } = await start([...argv, '--out', folder]).done;
  const traces = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]);
  return { status, report: untimed(stdout).replaceAll(folder, ''), traces };
}

async function shards(check: string[], count: number) {
  const { folder, file } = scratch();
  const logs: string[] = [];
  for (let index = 1; index <= count; index++) {
    const { stdout, stderr } = await start([...check, '--shard', `${index}/${count}`]).done;
    logs.push(readFileSync(file(`${index}.log`, stderr + stdout), 'utf8'));
  }
  return { folder, logs };
}

const slow = { timeout: 300_000 };

it('shrinks as one check does when no shard has seen all the failures', slow, async () => {
  const agents = ['a', 'b', 'c', 'd'].map((name) =>
    workload('Deployment', name, {}, { tolerations: [{ operator: 'Exists' }] }),
  );
  const check = ['check', scratch().file('agents.yaml', ...agents), '--faults', 'node-pressure', '--runs', '12'];
  const { folder, logs } = await shards(check, 4);
  const one = await outcome(check);
  expect(one.traces.length).toBeGreaterThan(2);
  expect(logs.map((log) => log.split('✗').length - 1).some((own) => own > 0 && own < one.traces.length)).toBe(true);
  expect(await outcome(['merge', folder])).toEqual(one);
});

it('does the runs of the default budget, and says what that costs', slow, async () => {
  const check = ['check', '--bug', 'tombstone-ignored'];
  const { folder, logs } = await shards(check, 2);
  expect(logs[0]).toContain('Give --runs or --time');
  expect(await outcome(['merge', folder])).toEqual(await outcome(check));
});

it('does the same runs on worker threads', slow, async () => {
  const check = ['check', '--bug', 'tombstone-ignored', '--runs', '4000', '--format', 'json'];
  const { folder } = await shards([...check, '--workers', '2'], 2);
  expect(await outcome(['merge', folder, '--format', 'json'])).toEqual(await outcome(check));
});

it("tells a controller's failure as one check does, and without its steps where the file is absent", slow, async () => {
  const { file, folder: elsewhere } = scratch();
  const controller = file(
    'controller.ts',
    `import { defineController, ownedBy } from 'kubeweave';
    export default defineController({ for: 'Note', async reconcile(key, client) {
      const note = await client.get('Note', key);
      const metadata = note && { ...key, ownerReferences: [ownedBy(note)] };
      if (note) await client.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata }).catch(() => {});
    } });`,
  );
  const notes = resolve('hosts/testdata/notes.yaml');
  const check = ['check', notes, '--controller', controller, '--faults', 'request-fails', '--runs', '40'];
  const { folder } = await shards(check, 2);
  const one = await outcome(check);
  expect(one.status).toBe(1);
  expect(await outcome(['merge', folder, '--controller', controller])).toEqual(one);
  expect(await start(['merge', folder], { cwd: elsewhere }).done).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('merge runs only what --controller'),
  });

  file('controller.ts', 'throw new Error("edited since")');
  expect(await start(['merge', folder, '--controller', controller], { cwd: elsewhere }).done).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('same-end-state'),
    stderr: expect.stringContaining('is not here as the shards had it'),
  });
});

const AGENT = readFileSync('examples/eviction-storm.yaml', 'utf8');
const INGRESS = {
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  metadata: { name: 'web' },
  spec: { rules: [{ host: 'example.com' }] },
};

describe('small shards, merged', slow, () => {
  it.each([
    ['a pass', web(), 0],
    ['a failure', AGENT, 1],
  ])('give the report and the traces of one check, in every format, for %s', async (_name, document, status) => {
    const { check, shard, outcome, merge } = setUp(document, INGRESS);
    const results = [await shard('3/3'), await shard('1/3', '--format', 'json'), await shard('2/3')];
    for (const format of CHECK_FORMATS) {
      const one = await outcome([...check, '--format', format]);
      expect([one.status, one.traces.length]).toEqual([status, status]);
      expect(await merge(results, '--format', format)).toEqual(one);
    }
  });

  it('give with --fail-fast the failure that one check gives', async () => {
    const { check, shard, outcome, merge } = setUp(AGENT);
    const merged = await merge([await shard('1/2', '--fail-fast'), await shard('2/2', '--fail-fast')]);
    expect(merged).toMatchObject({ status: 1, traces: (await outcome([...check, '--fail-fast'])).traces });
  });

  it('finish the shrinking that a shard did not', async () => {
    const { check, outcome, merge } = setUp(AGENT);
    const loaded = loadScenario([check[1]!], { nodes: 2, faults: ['node-pressure'], runs: 5 });
    const { result } = await runShard(loaded, WHOLE, { version: packageVersion(), unshrunk: true } as any);
    const merged = async (shrunk: boolean) => (await merge(resultLines({ ...result, shrunk }))).traces;
    const { traces } = await outcome([...check, '--nodes', '2']);
    expect(await merged(true)).not.toEqual(traces);
    expect(await merged(false)).toEqual(traces);
  });

  it('still fail with a shard missing', async () => {
    const { shard, merge } = setUp(AGENT);
    const merged = await merge([await shard('2/2')]);
    expect(merged).toMatchObject({ status: 1, report: expect.stringContaining('shard 1 of 2 is missing') });
  });
});

describe('a small shard', slow, () => {
  it('exits with its own verdict, unless that is deferred', async () => {
    const argv = [...setUp(AGENT).check, '--shard', '1/1'];
    expect([(await kubeweave(argv)).status, (await kubeweave([...argv, '--defer-verdict'])).status]).toEqual([1, 0]);
  });
});

it('a check gives the same result and the same traces with one worker and with two', async () => {
  const [one, two] = await Promise.all(
    ['1', '2'].map(async (workers) => {
      const { folder } = scratch();
      const argv = [
        'check',
        '--bug',
        'tombstone-ignored',
        '--property',
        'no-lost-delete',
        '--runs',
        '1500',
        '--workers',
        workers,
        '--format',
        'json',
      ];
      const { stdout, stderr } = await start(argv, { cwd: folder }).done;
      const result = { ...JSON.parse(stdout), elapsedMs: 0 };
      const traces = result.violations.map(({ trace }) => readFileSync(join(folder, trace), 'utf8'));
      return { result, traces, warned: stderr.includes('warning') };
    }),
  );
  expect(one).toMatchObject({ result: { verdict: 'violation', runs: 1500 }, warned: false });
  expect(two).toEqual(one);
});
