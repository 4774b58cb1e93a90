import { setTimeout as sleep } from 'node:timers/promises';
import * as k8s from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import { eventually } from '../../library/index.ts';
import { broken, outcome } from '../testing.ts';

const LEASE = { namespace: 'default', name: 'leader' };

/** The leader makes one ConfigMap with a generated name, unless there is one. */
const electing = (elects: boolean) => async (config: k8s.KubeConfig) => {
  const [leases, core] = [config.makeApiClient(k8s.CoordinationV1Api), config.makeApiClient(k8s.CoreV1Api)];
  const holderIdentity = `${process.env.POD_NAME}-${crypto.randomUUID()}`;
  const acquire = async () => {
    const spec = { holderIdentity, leaseDurationSeconds: 15, renewTime: new k8s.V1MicroTime() };
    const lease = await leases.readNamespacedLease(LEASE).catch(() => undefined);
    if (!lease) return leases.createNamespacedLease({ ...LEASE, body: { metadata: LEASE, spec } });
    const isTaken =
      lease.spec!.holderIdentity !== holderIdentity && Date.now() < +new Date(lease.spec!.renewTime!) + 15_000;
    return !isTaken && leases.replaceNamespacedLease({ ...LEASE, body: { ...lease, spec } });
  };
  const lead = async () => {
    const { items } = await core.listNamespacedConfigMap({ namespace: 'default', labelSelector: 'mine' });
    const data = { by: holderIdentity };
    const metadata = { generateName: 'work-', labels: { mine: 'yes' } };
    if (items.length === 0) await core.createNamespacedConfigMap({ namespace: 'default', body: { metadata, data } });
  };
  for (;;) {
    if (!elects || (await acquire().catch(() => false))) await lead();
    await sleep(2000);
  }
};

const TWO = { set: { 'controller-replicas': '2' }, faults: ['restart'], runs: 20 };
const one = eventually('one', (cluster) => cluster.list('ConfigMap', { labels: { mine: 'yes' } }).length === 1);

test('two replicas that elect no leader do the work twice', async () => {
  expect(await broken(electing(false), { ...TWO, only: ['no-crash'], properties: [one], failFast: true })).toEqual([
    'one',
  ]);
});

test('with an election it is done once, whichever restarts and however far the clock jumps', async () => {
  const options = { ...TWO, runs: 5, steps: ['wait 1h', 'delete configmap -l mine'], properties: [one] };
  expect(await outcome(electing(true), options)).toMatchObject({ verdict: 'pass', undecided: 0 });
});
