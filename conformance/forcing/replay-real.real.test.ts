import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { pod, workload } from '../../model/testing.ts';
import { parseTrace } from '../../traces/read-trace.ts';
import { liveReleases } from '../testing.ts';
import { replayOnReal } from './replay-real.ts';
import { findTrace, nodes, watchGapTrace, withScenario } from './testing.ts';

const onDefault = test.runIf(liveReleases.includes('1.34'));

onDefault('the eviction storm happens on real binaries, with stand-in kubelets', async () => {
  const agent = parse(readFileSync(new URL('../../examples/eviction-storm.yaml', import.meta.url), 'utf8'));
  agent.metadata.namespace = 'default';
  const result = await replayOnReal(await findTrace([...nodes(3), agent], 'no-churn'), { maxWait: 60_000 });
  expect(result).toMatchObject({
    verdict: 'reproduced',
    violation: { cause: 'failed:Evicted', object: 'Deployment/default/agent' },
  });
});

onDefault('a rollout deadlocks on real binaries, and does not once an old pod may go first', async () => {
  const apart = { labelSelector: { matchLabels: { app: 'web' } }, topologyKey: 'kubernetes.io/hostname' };
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } };
  const web = workload('Deployment', 'web', { replicas: 3 }, { affinity });
  const trace = await findTrace([...nodes(3), web], 'rollout-completes');
  const stuck = await replayOnReal(trace);
  expect(stuck).toMatchObject({ verdict: 'reproduced', violation: { cause: 'unschedulable-pod-affinity' } });
  expect(stuck.notWaitedFor).toContain('12h for the periodic resync');

  const strategy = { rollingUpdate: { maxUnavailable: 1 } };
  const objects = trace.scenario.objects.map((each: any) =>
    each.kind === 'Deployment' ? { ...each, spec: { ...each.spec, strategy } } : each,
  );
  expect(await replayOnReal(withScenario(trace, { objects }))).toMatchObject({ verdict: 'not-reproduced', others: [] });
});

onDefault('a real ReplicaSet stalls after a watch gap, and only if the gap is forced', async () => {
  const trace = await watchGapTrace();
  const forced = await replayOnReal(trace);
  expect(forced).toMatchObject({ verdict: 'reproduced', violation: { object: 'ReplicaSet/default/web' }, notes: [] });
  expect(forced.violation!.message).toContain('0 of 1 pod ready');
  expect(await replayOnReal(trace, { force: false })).toMatchObject({ verdict: 'not-reproduced' });
});

test.runIf(liveReleases.includes('1.20'))('the real 1.20 scheduler overfills a node when its watch lags', async () => {
  const crowd = [...nodes(1, { cpu: '1' }), pod('a', { cpu: '1' }), pod('b', { cpu: '1' })];
  const trace = await findTrace(crowd, 'no-overcommit', { kubernetes: '1.20', faults: [] });
  expect(await replayOnReal(trace)).toMatchObject({
    verdict: 'reproduced',
    violation: { cause: 'scheduler-overcommits' },
  });
});

onDefault('a real StatefulSet without a rollingUpdate block makes and deletes its pod without end', async () => {
  const path = new URL('../../traces/saved/statefulset-remakes-old-pod.json', import.meta.url);
  expect(await replayOnReal(parseTrace(readFileSync(path, 'utf8'), 'trace'))).toMatchObject({
    verdict: 'reproduced',
    violation: { cause: 'deleted:statefulset-controller', remedy: expect.stringContaining('partition') },
  });
});
