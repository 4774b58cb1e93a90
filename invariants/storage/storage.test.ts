import { expect, it } from 'vitest';
import { loadScenario } from '../../manifests/load.ts';
import { claim, FIRST_CONSUMER, storageClass, using, volume } from '../../model/controllers/volume/testing.ts';
import { node, pod, workload } from '../../model/testing.ts';
import { search } from '../../catalogue/testing.ts';

function scenarioOf(objects, ...lines) {
  const text = objects.map((object) => JSON.stringify(object)).join('\n---\n');
  return loadScenario([{ name: 'input.yaml', text }], { steps: lines.map((line) => ({ do: line })) }).scenario;
}

const disk = [node('a'), node('b'), storageClass(), claim('data')];
const user = pod('web', using('data'));
const task = pod('task', { ...using('data'), restartPolicy: 'Never', annotations: { 'kubeweave/run': 'succeed' } });
const pair = workload('Deployment', 'web', { replicas: 2 }, using('data'));
const find = (input, options = {}) => search(input, { runs: 30, failFast: true, ...options });

it.each<any>([
  ['volume-bound-once', 'taken', { binder: { mayTake: () => true } }, [volume('disk'), claim('one'), claim('two')]],
  ['claims-bind', 'no-volume', { binder: { mayTake: () => false } }, [volume('disk'), claim('one')]],
  [
    'claims-bind',
    'pod-first',
    { scheduler: { waitsForVolumes: false } },
    [node('a'), storageClass(FIRST_CONSUMER), claim('data'), user],
  ],
  ['volume-attached-once', 'two-nodes', { attachDetach: { allowsMultiAttach: () => true } }, [...disk, pair]],
  [
    'volume-attached-once',
    'never-detached',
    { attachDetach: { needsVolumesOn: (each) => each?.spec.nodeName } },
    [...disk, task],
  ],
  ['volumes-reclaimed', 'not-deleted', { storageDriver: { isDisposable: () => false } }, disk, 'delete pvc data'],
  [
    'storage-protected',
    'used-claim',
    { storageProtection: { holdsClaim: () => false } },
    [...disk, user],
    'delete pvc data --wait=false',
  ],
  [
    'storage-protected',
    'bound-volume',
    { storageProtection: { isVolumeInUse: () => false } },
    [volume('disk'), claim('data')],
    'delete pv disk --wait=false',
  ],
  [
    'storage-protected',
    'never-let-go',
    { storageProtection: { isVolumeInUse: () => true } },
    [volume('disk')],
    'delete pv disk --wait=false',
  ],
])('%s fires (%s) only for a broken component', async (property, cause, broken, objects, ...lines) => {
  const scenario = { ...scenarioOf(objects, ...lines), properties: [property] };
  expect(await find(scenario, { broken })).toMatchObject([{ property, cause }]);
  expect(await find(scenario, { runs: 5 })).toEqual([]);
});

it('says why a claim finds no volume', async () => {
  const [{ message }] = await find(scenarioOf([volume('disk'), claim('data', { size: '2Gi' }), pod('idle')]));
  expect(message).toContain(
    'nothing provisions its class disks, and no volume matches (PersistentVolume disk is too small)',
  );
});

it('names the volume and its node when replicas share a ReadWriteOnce claim', async () => {
  const [{ cause, message, remedy }] = await find(scenarioOf([...disk, pair]));
  expect(cause).toBe('multi-attach');
  expect(message).toMatch(/volume pvc-data \(claim data, ReadWriteOnce\) is attached to [ab], where web-/);
  expect(remedy).toContain('StatefulSet');
});

const onHost = (name) => ({
  required: {
    nodeSelectorTerms: [{ matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [name] }] }],
  },
});
const classless = { storageClassName: undefined };

it.each([
  ['the claim', [pair]],
  ['a default class', [claim('data', classless), user]],
  ['the class that is named', [claim('data'), user]],
  ['the volume that is named', [claim('data', { ...classless, volumeName: 'far' }), user]],
  [
    'a class for the claim that a hand-made volume leaves over',
    [volume('disk', classless), claim('more', classless), claim('data', classless), user],
  ],
  ["a local volume's node", [volume('disk', { nodeAffinity: onHost('rack-7') }), claim('data'), user]],
  ["a volume's zone", [volume('disk', { labels: { 'topology.kubernetes.io/zone': 'far' } }), claim('data'), user]],
  [
    "a node in the class's topology",
    [
      storageClass({
        ...FIRST_CONSUMER,
        allowedTopologies: [{ matchLabelExpressions: [{ key: 'rack', values: ['7'] }] }],
      }),
      claim('data'),
      user,
    ],
  ],
])('raises no alarm for an input that lacks %s', async (_what, objects) => {
  expect(await find(scenarioOf(objects), { runs: 2 })).toEqual([]);
});
