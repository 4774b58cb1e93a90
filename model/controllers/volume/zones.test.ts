import { expect, test } from 'vitest';
import { search } from '../../../catalogue/testing.ts';
import { all, boot, node, pod, settle } from '../../testing.ts';
import { claim, FIRST_CONSUMER, storageClass } from './testing.ts';

const nodes = ['a', 'b', 'c'].map((zone) => node(zone, { labels: { 'topology.kubernetes.io/zone': zone } }));

function zonesOfVolumes(objects) {
  const world = boot(objects);
  settle(world);
  return all(world, 'PersistentVolume').map(
    ({ spec }) => spec.nodeAffinity?.required.nodeSelectorTerms[0].matchExpressions[0].values[0],
  );
}

test("a StatefulSet's ordinals take the zones in turn, and one pod's disks the same", () => {
  const claims = ['data-db-0', 'data-db-1', 'data-db-2', 'logs-db-0'].map((name) => claim(name));
  const zones = zonesOfVolumes([...nodes, storageClass(), ...claims]);
  expect(zones.slice(0, 3).sort()).toEqual(['a', 'b', 'c']);
  expect(zones[3]).toBe(zones[0]);
});

test.each([
  ['a zone-redundant disk', nodes, { parameters: { skuName: 'Premium_ZRS' } }],
  ['network storage', nodes, { provisioner: 'rook-ceph.rbd.csi.ceph.com' }],
  ['a file system', nodes, { provisioner: 'efs.csi.aws.com' }],
  ['a disk among nodes without zones', [node('a')], {}],
])('%s reaches every node', (_name, cluster, fields) => {
  expect(zonesOfVolumes([...cluster, storageClass(fields), claim('data')])).toEqual([undefined]);
});

test('so does a file system that many nodes write, whatever its driver', () => {
  const shared = claim('data');
  const spec = { ...shared.spec, accessModes: ['ReadWriteMany'] };
  expect(zonesOfVolumes([...nodes, storageClass(), { ...shared, spec }])).toEqual([undefined]);
});

test('the search parts two disks of one pod, unless their class waits for it', async () => {
  const volumes = ['data', 'logs'].map((name) => ({ name, persistentVolumeClaim: { claimName: name } }));
  const { metadata, spec } = pod('db', { volumes, labels: { app: 'db' } });
  const template = { metadata: { labels: metadata.labels }, spec };
  const set = {
    ...{ apiVersion: 'apps/v1', kind: 'ReplicaSet', metadata },
    spec: { selector: { matchLabels: metadata.labels }, template },
  };
  const check = (fields) =>
    search([...nodes, storageClass(fields), claim('data'), claim('logs'), set], { faults: [], runs: 12 });
  expect(await check({})).toMatchObject([
    { property: 'replicas-converge', remedy: expect.stringContaining('WaitForFirstConsumer') },
  ]);
  expect(await check(FIRST_CONSUMER)).toEqual([]);
});
