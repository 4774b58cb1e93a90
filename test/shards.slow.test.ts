// Shards of real size against the one check that they stand for. cli/commands/merge.test.ts has the small cases.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../cli/testing.ts';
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
  const notes = resolve('adapters/testdata/notes.yaml');
  const check = ['check', notes, '--controller', controller, '--faults', 'request-fails', '--runs', '40'];
  const { folder } = await shards(check, 2);
  const one = await outcome(check);
  expect(one.status).toBe(1);
  expect(await outcome(['merge', folder])).toEqual(one);

  file('controller.ts', 'throw new Error("edited since")');
  expect(await start(['merge', folder], { cwd: elsewhere }).done).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('same-end-state'),
    stderr: expect.stringContaining('is not here as the shards had it'),
  });
});
