import { describe, expect, it } from 'vitest';
import { kubeweave, scratch, STORM, web } from '../cli/testing.ts';
import { loadScenario } from '../manifests/load.ts';
import { node, workload } from '../model/testing.ts';
import { checkLoaded } from './check.ts';
import { withVerdict } from './verdict.ts';

const check = (objects, options = {}) =>
  checkLoaded(loadScenario([{ objects }], { workers: 1, ...options }), { unshrunk: true });

const pod = { restartPolicy: 'Never', containers: [{ name: 'main', image: 'app:1' }] };
const metadata = { annotations: { 'kubeweave/run-seconds': '30' } };
const JOB = {
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name: 'once' },
  spec: { template: { metadata, spec: pod } },
};

describe('a pass', () => {
  it('has struck every workload with every fault that applies to it', async () => {
    const result = await check([web(2), JOB]);
    expect(result.verdict).toBe('pass');
    const [deployment, job] = result.coverage;
    expect(deployment).toMatchObject({ object: 'Deployment/default/web', untried: [] });
    expect(deployment!.tried).toEqual(expect.arrayContaining(['rollout', 'drain', 'cluster-restart', 'reply-lost']));
    expect(job).toMatchObject({ object: 'Job/default/once', untried: [] });
    expect(job!.tried).toContain('cluster-restart');
    expect(job!.tried).not.toContain('rollout');
  });

  it('says in its last line that --runs cut it short', async () => {
    const { status, stdout } = await kubeweave(['check', scratch().file('web.yaml', web(2)), '--runs', '2']);
    expect(status).toBe(0);
    expect(stdout).toMatch(/Untried +Deployment web: .*rollout/);
    expect(stdout.trim().split('\n').at(-1)).toContain(
      '--runs cut the search short: 1 workload did not meet every fault',
    );
  });

  it('counts what it excused', async () => {
    const { excused, verdict } = await check([web(2, {}, { 'kubeweave/min-available': '2' })], {
      faults: ['pod-delete'],
      properties: ['min-available'],
      runs: 4,
    });
    expect(verdict).not.toBe('violation');
    expect(excused).toEqual([{ property: 'min-available', assumption: 'pods-stay-up', runs: expect.any(Number) }]);
  });
});

describe('no pass is given', () => {
  const calm = { faults: ['none'], runs: 2 };

  it('when no property had anything to judge', async () => {
    expect((await check([web()], { ...calm, properties: ['drain-completes'] })).inconclusive).toBe('nothing-judged');
  });

  it('when a property that was named had nothing to judge', async () => {
    const properties = ['drain-completes', 'replicas-converge'];
    expect((await check([web()], { ...calm, properties })).inconclusive).toBe('unexercised');
    expect((await check([web()], calm)).verdict).toBe('pass');
  });

  it('when the time ends the first run', async () => {
    const spec = { schedule: '* * * * *', jobTemplate: { spec: JOB.spec } };
    const cronJob = { apiVersion: 'batch/v1', kind: 'CronJob', metadata: { name: 'tick' }, spec };
    const result = await check([cronJob], { time: '1ms', steps: [{ do: 'wait 8000h' }] });
    expect(result).toMatchObject({ inconclusive: 'no-run', runs: 0 });
  });

  it.each([
    [{ undecided: 2 }, 'no-rest'],
    [{ controllerConnected: false }, 'controller-idle'],
    [{ undecided: 1, coverage: [{ object: 'Deployment/default/web', tried: [], untried: ['drain'] }] }, 'uncovered'],
    [{ undecided: 1 }, undefined],
  ])('to three runs with %j', async (change, reason) => {
    const passed = await check([web()], { faults: ['none'], runs: 3 });
    expect(withVerdict(loadScenario([{ objects: [web()] }]), { ...passed, ...change }).inconclusive).toBe(reason);
  });
});

describe('a loop hides no other workload', () => {
  const big = workload('Deployment', 'big', { replicas: 1 }, { cpu: '16' });
  const nodes = [node('node-1', { cpu: '1' })];
  const found = async (objects, options = {}) =>
    (await check([...nodes, ...objects], { runs: 1, ...options })).traces.map(({ finding }) => finding);

  it('when it is accepted', async () => {
    const accepted = { ...STORM, metadata: { name: 'web', annotations: { 'kubeweave/accept': 'no-churn' } } };
    expect(await found([accepted, big])).toMatchObject([
      { property: 'no-churn', accepted: true },
      { property: 'replicas-converge', object: 'Deployment/default/big' },
    ]);
  });

  it('when it is skipped', async () => {
    expect(await found([STORM, big], { skip: ['no-churn'] })).toMatchObject([{ object: 'Deployment/default/big' }]);
  });
});
