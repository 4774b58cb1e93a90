import { expect, test } from 'vitest';
import { kubeweave, scratch } from '../../cli/testing.ts';
import { MINUTE } from '../../model/objects/time.ts';
import { pod, workload } from '../../model/testing.ts';
import { formatTrace } from '../../traces/format-trace.ts';
import { planReplay } from './plan.ts';
import { replayOnReal } from './replay-real.ts';
import { findTrace, nodes, watchGapTrace, withScenario } from './testing.ts';

const crowd = [...nodes(1, { cpu: '1' }), pod('a', { cpu: '1' }), pod('b', { cpu: '1' })];
const expiry = await findTrace(crowd, 'no-overcommit', { bugs: ['assumed-pod-expiry'], faults: [] });
const gap = await watchGapTrace();

test('a race is followed step by step up to its last fault, and its fair ending runs freely', async () => {
  const { cues } = await planReplay(gap, MINUTE);
  const kept = cues.filter((cue) => cue.type === 'write' || cue.type === 'break' || cue.type === 'show');
  expect(kept).toContainEqual(
    expect.objectContaining({ actor: 'replicaset-controller', request: expect.objectContaining({ verb: 'create' }) }),
  );
  expect(kept).toContainEqual(expect.objectContaining({ type: 'break', process: 'controller-manager', kind: 'Pod' }));
  expect(kept.filter((cue: any) => cue.process === 'controller-manager' && cue.sight?.kind === 'Pod')).toEqual([]);
  expect(cues.map(({ type }) => type).slice(-3)).toEqual(['act', 'settle', 'act']);
});

test('a defect that the release lacks cannot be forced, and the answer names the step and a release that has it', async () => {
  const { verdict, obstacle, forced } = await replayOnReal(expiry);
  expect([verdict, forced]).toEqual(['cannot-be-forced', undefined]);
  expect(obstacle!.reason).toMatch(
    /needs the bug assumed-pod-expiry, which Kubernetes 1.34 does not have; 1.20 has it/,
  );
  expect(expiry.actions[obstacle!.step - 1]!.actor).toBe('clock');
});

test('on a release that has the defect, its timer is waited for while the watch is behind', async () => {
  const { cues, trace } = await planReplay(withScenario(expiry, { kubernetes: '1.20' }), MINUTE);
  expect(trace.scenario.bugs).toEqual([]);
  expect(cues).toContainEqual(expect.objectContaining({ type: 'wait', duration: 30_000, matters: 'perhaps' }));
});

test("a property about a component's memory cannot be forced", async () => {
  const trace = { ...gap, finding: { ...gap.finding, property: 'no-double-count' } };
  expect((await replayOnReal(trace)).obstacle!.reason).toMatch(/no-double-count is judged on what only the model/);
});

test('a trace that needs a standby cannot be forced', async () => {
  const trace = { ...gap, actions: [{ actor: 'scheduler', verb: 'leader-pause' }, ...gap.actions] };
  expect((await replayOnReal(trace)).obstacle).toMatchObject({ step: 1, reason: expect.stringMatching(/standby/) });
});

test('periods are shortened where the model then fails alike, and a wait that is still too long is an obstacle', async () => {
  const operations = [
    { verb: 'settle', line: 'settle' },
    { verb: 'poweroff', node: 'node-1', line: 'poweroff node-1' },
  ];
  const set = workload('StatefulSet', 'db', { replicas: 2, serviceName: 'db' });
  const trace = await findTrace([...nodes(2), set], 'replicas-converge', { operations, faults: [], shrunk: false });
  const plan = await planReplay(trace, MINUTE);
  expect(plan.trace.scenario.settings).toHaveProperty('default-unreachable-toleration-seconds', '10');
  expect(plan.notes.join()).toContain('--node-monitor-grace-period=15s');
  await expect(planReplay(trace, 2000)).rejects.toThrow(
    /it takes \w+ for node-lifecycle-controller, and --max-wait is 2s/,
  );
});

test('the command exits with 3 for what cannot be forced, and with 2 for missing binaries or a stray flag', async () => {
  const { file, folder } = scratch();
  const [needsBug, sound] = [file('bug.json', formatTrace(expiry)), file('gap.json', formatTrace(gap))];
  const text = await kubeweave(['replay', needsBug, '--real']);
  expect(text).toMatchObject({ status: 3, stdout: expect.stringMatching(/^\? Cannot be forced .* at step \d+: /) });
  const json = await kubeweave(['replay', needsBug, '--real', '--format', 'json']);
  expect(json.json()).toMatchObject({ verdict: 'cannot-be-forced', property: 'no-overcommit', kubernetes: '1.34' });
  expect(await kubeweave(['replay', sound, '--real', '--bin', folder])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('micromamba create'),
  });
  expect(await kubeweave(['replay', sound, '--bin', folder])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('need --real'),
  });
});
