import fc from 'fast-check';
import { expect, it } from 'vitest';
import { setUp } from '../../cli/commands/testing.ts';
import { web } from '../../cli/testing.ts';
import { ResultReader, resultLines } from './lines.ts';

const RUNS = Number(process.env.RUNS ?? 25);

const pathsIn = (value, depth: number): string[][] =>
  typeof value === 'object' && value && depth > 0
    ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key], depth - 1).map((path) => [key, ...path])])
    : [];

it("a shard's result is merged or refused, whether its lines or its contents are damaged", async () => {
  const { shard, merge } = setUp(web());
  const log = await shard('1/1');
  const reader = new ResultReader();
  reader.read(log, 'log');
  const { result } = [...reader.results()][0]!;
  const edited = (path: string[], value: unknown) => {
    const copy: any = structuredClone(result);
    path.slice(0, -1).reduce((inner, key) => inner[key], copy)[path.at(-1)!] = value;
    return resultLines(copy).join('\n');
  };
  const paths = fc.noBias(fc.constantFrom(...pathsIn(result, 5).filter(([first]) => first !== 'shard')));
  const cuts = fc.tuple(fc.nat(log.length), fc.nat(9), fc.constantFrom('', ':', '/', '\n', '0', '9'.repeat(20)));
  const damaged = fc.oneof(
    fc.tuple(paths, fc.constantFrom(undefined, null, 'x', -1, 2 ** 53, [], {})).map((pair) => edited(...pair)),
    cuts.map(([at, length, put]) => log.slice(0, at) + put + log.slice(at + length)),
  );
  const law = fc.asyncProperty(damaged, async (text) => {
    const { status, stderr } = await merge([text]);
    expect(stderr).not.toContain('internal error');
    if (status === 2) expect(stderr).toMatch(/is damaged: .{8}|upgrade kubeweave|no shard's result/);
  });
  await fc.assert(law, { seed: 1, numRuns: RUNS, endOnFailure: true });
  expect((await merge([edited(['check', 'written', '0', 'object', 'spec'], undefined)])).stderr).toContain(
    'the result of shard 1/1 is damaged: Deployment/default/web: spec: is required',
  );
});
