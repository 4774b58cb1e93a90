import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { web } from '../cli/testing.ts';
import { sound } from '../hosts/testing.ts';
import { enabled, initial, simulate, step } from './index.ts';

test('stepping gives new clusters, and the earlier ones can be stepped again', () => {
  const start = initial({ objects: [web(2)], faults: ['none'] });
  const next = (cluster) => enabled(cluster).find(({ actor }) => actor !== 'clock' && actor !== 'ending');
  let cluster = start;
  for (let action = next(cluster); cluster.list('Pod').length < 2; action = next(cluster))
    cluster = step(cluster, action!);
  expect(start.list('ReplicaSet')).toEqual([]);
  expect(() => step(start, next(start)!)).not.toThrow();
  expect(() => step(start, { actor: 'scheduler', verb: 'sync', subject: 'default/none' })).toThrow('not enabled');
});

test('the faults that are asked for are enabled, up to maxFaults', () => {
  const start = initial({ objects: [web(1)], faults: ['restart'], maxFaults: 1 });
  const restarts = (cluster) => enabled(cluster).filter(({ verb }) => verb === 'restart');
  expect(restarts(step(start, restarts(start)[0]))).toEqual([]);
});

test('what cannot be stepped is refused with the reason', async () => {
  expect(() => initial({ objects: [web(1)], controller: sound } as any)).toThrow('cannot be copied');
  const atRest = await simulate({ objects: [web(1)] });
  expect(() => enabled(atRest)).toThrow('initial() or step()');
});

test('the example runs', () => {
  const output = execFileSync(process.execPath, ['--import', 'tsx', 'examples/pure-model.ts'], { encoding: 'utf8' });
  expect(output).toContain('No schedule made more pods');
});
