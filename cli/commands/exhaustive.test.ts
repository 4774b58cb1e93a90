import { expect, test } from 'vitest';
import { node, pod } from '../../model/testing.ts';
import { kubeweave, ONE_SMALL_NODE, scratch, STORM, web } from '../testing.ts';

async function check(documents: object[], flags: string, io = {}) {
  const { file, out } = scratch();
  const input = file('input.yaml', ...documents);
  return kubeweave(['check', input, '--out', out, '--format', 'json', ...flags.split(' ')], io);
}

const ONE_POD = [node('node-1'), pod('a')];

test('a pass names the bounds that it covered, which a Scenario can set', async () => {
  const spec = { exhaustive: true, maxDelays: 0, maxJumps: 3, faults: ['pod-crash'] };
  const result = await check([...ONE_POD, { apiVersion: 'kubeweave/v1', kind: 'Scenario', spec }], '--max-faults 1');
  expect(result.status).toBe(0);
  expect(result.json()).toMatchObject({ complete: true, bounds: { jumps: 3 }, covered: [{ faults: 1, delays: 0 }] });
  expect(result.json().states).toBeGreaterThan(10);
});

test('a safety failure comes as a shortest trace, which replays', async () => {
  const flags = '--exhaustive --bug release-on-deletion-timestamp --faults pod-delete --max-faults 1 --max-delays 0';
  const result = await check(ONE_POD, flags);
  expect(result.json()).toMatchObject({ verdict: 'violation', complete: false });
  const [{ length, origin, shortest, trace }] = result.json().violations;
  expect({ length, shortest }).toEqual({ length: 6, shortest: { proven: true, atLeast: 6, faults: 1 } });
  expect(origin.length).toBeGreaterThan(length);
  expect((await kubeweave(['replay', trace])).status).toBe(1);
});

test('convergence is judged, and a loop that is not judged is no pass', async () => {
  const flags = `--exhaustive --faults none ${ONE_SMALL_NODE.join(' ')}`;
  const never = web(1, { nodeSelector: { disk: 'ssd' } });
  const stuck = await check([node('node-1'), never], '--exhaustive --faults none');
  expect(stuck.json().violations).toMatchObject([{ kind: 'stuck' }]);
  const endless = await check([STORM], `${flags} --skip no-churn`);
  expect([endless.status, endless.json().inconclusive.reason]).toEqual([3, 'endless']);
});

test.each([
  ['state-cap', '--max-states 5', {}],
  ['time-cap', '--time 1ms', {}],
  ['interrupted', '--max-faults 1', { catchInterrupt: () => AbortSignal.abort() }],
])('a search that is cut short is inconclusive: %s', async (reason, flags, io) => {
  const result = await check(ONE_POD, `--exhaustive ${flags}`, io);
  expect(result.status).toBe(3);
  expect(result.json()).toMatchObject({ verdict: 'inconclusive', inconclusive: { reason }, complete: false });
});

test('every order is covered one kind of fault at a time, and a cap leaves only the finished kinds covered', async () => {
  const flags = '--exhaustive --max-delays all --max-faults 1 --max-jumps 0 --faults request-fails,reapply';
  const whole = (await check(ONE_POD, flags)).json();
  expect(whole).toMatchObject({ verdict: 'pass', covered: [{ faults: 1, delays: 'all' }], coveredKinds: [] });
  const cut = (await check(ONE_POD, `${flags} --max-states ${whole.states - 1}`)).json();
  expect(cut).toMatchObject({ inconclusive: { reason: 'state-cap' }, complete: false, coveredKinds: ['reapply'] });
  expect(cut.covered).toEqual([
    { faults: 1, delays: 1 },
    { faults: 0, delays: 'all' },
  ]);
});

test.each([
  ['--exhaustive --controller examples/operator/operator.ts', '--exhaustive: the state of your own controller'],
  ['--exhaustive --runs 5', '--runs: --exhaustive counts states'],
  ['--max-delays 2', '--max-delays: this bounds --exhaustive'],
  ['--exhaustive --max-delays some', 'a whole number, or "all"'],
])('refuses %s', async (flags, message) => {
  const result = await check(ONE_POD, flags);
  expect(result.status).toBe(2);
  expect(result.stderr).toContain(message);
});
