// A small check, its shards and their merge, in this process.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { untimed } from '../../test/testing.ts';
import { kubeweave, scratch } from '../testing.ts';

const SMALL = ['--nodes', '1', '--faults', 'node-pressure', '--runs', '5'];

export function setUp(...documents: (string | object)[]) {
  const { file, out } = scratch();
  const logs = scratch();
  const check = ['check', file('app.yaml', ...documents), ...SMALL];
  const shard = async (index: string, ...flags: string[]) =>
    (await kubeweave([...check, '--shard', index, ...flags])).stdout;
  const outcome = async (argv: string[]) => {
    rmSync(out, { recursive: true, force: true });
    const { status, stdout, stderr } = await kubeweave([...argv, '--out', out]);
    const traces = existsSync(out) ? readdirSync(out).map((name) => [name, readFileSync(join(out, name), 'utf8')]) : [];
    return { status, report: untimed(stdout), stderr, traces };
  };
  const merge = (texts: string[], ...flags: string[]) =>
    outcome(['merge', ...texts.map((text, index) => logs.file(`${index}.log`, text)), ...flags]);
  return { check, shard, outcome, merge };
}
