import { expect, test } from 'vitest';
import { all, boot, node, request, settle, workload } from '../../testing.ts';
import { apiServer } from '../testing.ts';

const web = (spec = {}) => workload('Deployment', 'web', spec, { cpu: '1' });
const applying = (fieldManager, patch, more = {}) => ({
  ...{ verb: 'patch', kind: 'Deployment', key: 'default/web', patchType: 'apply' },
  ...{ fieldManager, patch, ...more },
});

test('a conflict names the other manager and the field, and force takes the field', () => {
  const { send } = apiServer();
  expect(send(applying('one', web({ replicas: 2 }))).code).toBe(201);
  expect(send(applying('two', web({ replicas: 3 }))).message).toBe(
    'Apply failed with 1 conflict: conflict with "one": .spec.replicas',
  );
  expect(send(applying('two', web({ replicas: 3 }), { force: true })).value.spec.replicas).toBe(3);
  expect(send(applying('one', web())).value.spec.replicas).toBe(3);
  expect(send(applying('two', web())).value.spec.replicas).toBe(1);
});

test('applying an empty list of finalizers removes only those of the applier', () => {
  const api = apiServer();
  const holding = (finalizers) => ({ ...web(), metadata: { name: 'web', finalizers } });
  api.send(applying('one', holding(['example.com/one'])));
  api.send(applying('two', holding(['example.com/two'])));
  expect(api.send(applying('one', holding([]))).value.metadata.finalizers).toEqual(['example.com/two']);
});

test('a pull secret with no name is applied, as charts often render one', () => {
  const patch = web();
  patch.spec.template.spec.imagePullSecrets = [{}];
  expect(apiServer().send(applying('one', patch)).value.spec.template.spec.imagePullSecrets).toEqual([{}]);
});

test('only an applied object has managers, and applying it again beside its controller writes nothing', () => {
  const world = boot([node('node-1'), workload('Deployment', 'other')]);
  request(world, applying('one', web()));
  settle(world);
  const managed = ['Deployment', 'ReplicaSet', 'Pod']
    .flatMap((kind) => all(world, kind))
    .filter((each) => each.metadata.managedFields);
  expect(managed).toMatchObject([{ kind: 'Deployment', metadata: { name: 'web' }, status: { readyReplicas: 1 } }]);
  const { revision } = world.store;
  expect(request(world, applying('one', web())).ok).toBe(true);
  expect(world.store.revision).toBe(revision);
});
