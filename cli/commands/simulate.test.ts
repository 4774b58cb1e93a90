import { describe, expect, it } from 'vitest';
import { kubeweave, ONE_SMALL_NODE, scratch, STORM, web } from '../testing.ts';

const simulate = (object: object, ...flags: string[]) =>
  kubeweave(['simulate', scratch().file('in.yaml', object), ...flags]);
const pod = (run: string, restartPolicy: string) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'task', annotations: { 'kubeweave/run': run } },
  spec: { restartPolicy, containers: [{ name: 'main', image: 'app:1' }] },
});

describe('simulate', () => {
  it('prints the tables, and beside them why a pod is Pending', async () => {
    const { status, stdout, stderr } = await simulate(web(2), ...ONE_SMALL_NODE);
    expect(status).toBe(0);
    expect(stdout).toMatch(/^node\/node-1 +Ready /m);
    expect(stdout).toMatch(/^deployment.apps\/web +1\/2 +2 +1 /m);
    expect(stdout).toMatch(/^pod\/web-\S+ +1\/1 +Running +0 +\S+ +node-1 /m);
    expect(stdout).toMatch(/^pod\/web-\S+ +0\/1 +Pending +0 +\S+ +<none> /m);
    expect(stderr).toMatch(/^Pending +web-\S+: 0\/1 nodes are available: 1 Insufficient cpu/m);
  });

  it.each([
    ['Completed', pod('succeed', 'Never'), []],
    ['Error', pod('fail', 'Never'), []],
    ['CrashLoopBackOff', pod('crash', 'Always'), ['wait 1m']],
    ['Evicted', pod('forever', 'Always'), ['pressure node-1 disk', 'wait 1m']],
    ['Terminating', pod('forever', 'Always'), ['poweroff node-1', 'delete pod task']],
  ])('shows a pod as %s', async (status, object, lines) => {
    const { stdout } = await simulate(object, '--nodes', '1', ...lines.flatMap((line) => ['--do', line]));
    expect(stdout).toMatch(new RegExp(`^pod/task +\\S+ +${status} `, 'm'));
  });

  it('keeps the order of --then and --do', async () => {
    const then = ['--then', scratch().file('three.yaml', web(3))];
    const scale = ['--do', 'scale deploy/web --replicas=2'];
    const pods = async (...flags: string[]) => {
      const list = (await simulate(web(1), '--format', 'json', ...flags)).json();
      expect(list).toMatchObject({ apiVersion: 'v1', kind: 'List' });
      return list.items.filter(({ kind }) => kind === 'Pod').length;
    };
    expect([await pods(...then, ...scale), await pods(...scale, ...then)]).toEqual([2, 3]);
  });

  it('shows a watch a pod that leaves its selector as deleted, with its previous body', async () => {
    const watch = ['--watch', 'pods', '--field-selector', 'status.phase!=Succeeded', '--format', 'json'];
    const events = (await simulate(pod('succeed', 'Never'), ...watch)).json();
    expect([events[0].type, events.at(-1).type]).toEqual(['ADDED', 'DELETED']);
    expect(events.map(({ object }) => object.status.phase)).not.toContain('Succeeded');
  });

  it('begins a watch with what was there before', async () => {
    const { stdout } = await simulate(web(), '--nodes', '1', '--watch', 'no', '--do', 'cordon node-1');
    expect(stdout).toMatch(
      /^EVENT +NAME +STATUS.*\nADDED +node-1 +Ready .*\nMODIFIED +node-1 +Ready,SchedulingDisabled/,
    );
  });

  it.each([
    ['--watch gadgets', 'no kind "gadgets"'],
    ['--watch pods --field-selector spec.colour=red', 'cannot be selected by spec.colour'],
    ['--field-selector status.phase=Running', 'needs --watch'],
  ])('refuses %s', async (flags, message) => {
    expect(await simulate(web(), ...flags.split(' '))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });

  it('reports a line that failed when its turn came', async () => {
    const { stderr } = await simulate(web(), '--do', 'scale deploy/web --replicas=0', '--do', 'delete pod web-*');
    expect(stderr).toMatch(/^Failed +"delete pod web-\*" fails for/m);
  });

  it('says what blocks a drain', async () => {
    const spec = { minAvailable: 1, selector: { matchLabels: { app: 'web' } } };
    const file = scratch().file('in.yaml', web(), {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata: { name: 'web' },
      spec,
    });
    const { stderr } = await kubeweave(['simulate', file, '--nodes', '1', '--do', 'drain node-1']);
    expect(stderr).toMatch(/^Unfinished +kubectl is still waiting on node-1, for web-.*disruption budget/m);
  });

  it('prints a cluster that never rests, says why, and exits 1', async () => {
    const { status, stdout, stderr } = await simulate(STORM, ...ONE_SMALL_NODE);
    expect([status, stdout]).toEqual([1, expect.stringContaining('OutOfcpu')]);
    expect(stderr).toMatch(/replaces pods without end[^]*never comes to rest/);
  });
});
