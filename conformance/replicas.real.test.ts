// What the model takes for granted about a control plane with several replicas, asked of the real binaries.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { claimed, leaseKey } from '../model/environment/election/lease.ts';
import { node, pod } from '../model/testing.ts';
import { withControlPlane } from './control-plane.ts';
import { liveReleases } from './testing.ts';

const [LEASE, RENEW] = [6000, 5000];
const flags = {
  'kube-apiserver': [
    '--etcd-compaction-interval=1s',
    '--disable-admission-plugins=ServiceAccount,TaintNodesByCondition',
  ],
  'kube-controller-manager': ['-v=6', '--controllers=serviceaccount,podgc'],
  'kube-scheduler': [
    ...['-v=6', '--leader-elect=true', '--leader-elect-retry-period=200ms'],
    ...[`--leader-elect-lease-duration=${LEASE}ms`, `--leader-elect-renew-deadline=${RENEW}ms`],
  ],
};
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

test.each(liveReleases)('first lists, an election and compaction on %s', { timeout: 240_000 }, (kubernetes) =>
  withControlPlane({ kubernetes, flags, components: ['kube-controller-manager'] }, async (plane) => {
    const { client } = plane;
    const key = leaseKey('scheduler');
    const read = async (kind, key): Promise<any> => ((await client.send({ verb: 'get', kind, key })) as any).value;
    const create = (object): Promise<any> => client.send({ verb: 'create', kind: object.kind, object });
    const rival = (old, duration) =>
      claimed(old, { component: 'scheduler', identity: 'rival', duration }, Date.now(), 'first');

    // A standby waits out a silent holder, and writes what the model's does.
    const first = (await create(rival(undefined, LEASE))).value;
    await create(node('node-1'));
    const started = Date.now();
    await plane.start('kube-scheduler');
    await eventually(async () => expect((await read('Lease', key)).spec.holderIdentity).not.toBe('rival'));
    const { spec } = await read('Lease', key);
    expect(Date.parse(spec.acquireTime) - started).toBeGreaterThanOrEqual(LEASE);
    const claim = { component: 'scheduler', identity: spec.holderIdentity, duration: LEASE };
    expect(spec).toMatchObject({ ...claimed(first, claim, 0, 'first').spec, renewTime: expect.any(String) });

    // A leader that has lost the Lease goes on binding, and exits only at its renew deadline.
    let lost = 0;
    await eventually(async () => {
      const object = rival(await read('Lease', key), 3_600_000);
      lost = Date.now();
      expect((await client.send({ verb: 'update', kind: 'Lease', key, object })).ok).toBe(true);
    });
    await sleep(500);
    await create(pod('late'));
    await eventually(async () => expect((await read('Pod', 'default/late')).spec.nodeName).toBe('node-1'));
    await eventually(() => expect(plane.log('kube-scheduler')).toMatch(/leaderelection lost/i));
    expect(Date.now() - lost).toBeGreaterThanOrEqual(RENEW - 500);

    // Who can be handed the past: those whose first list asks for resourceVersion=0.
    const takesAnyVersion = (program) => /\/api\/v1\/pods\?\S*resourceVersion=0\b/.test(plane.log(program));
    const managerLog = plane.log('kube-controller-manager');
    const asksForStream = /\/api\/v1\/pods\?\S*sendInitialEvents=true/.test(managerLog);
    const wasRefused = managerLog.includes('falling back to the standard LIST');
    expect(takesAnyVersion('kube-scheduler')).toBe(true);
    expect(asksForStream).toBe(kubernetes === '1.34');
    expect(takesAnyVersion('kube-controller-manager')).toBe(!asksForStream || wasRefused);

    const path = `/api/v1/pods?resourceVersionMatch=Exact&resourceVersion=${first.metadata.resourceVersion}`;
    await eventually(async () => expect((await client.http({ method: 'GET', path })).code).toBe(410));
  }),
);
