import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../objects/time.ts';
import { all, boot, request, settle, workload } from '../../testing.ts';
import {
  creationTimes,
  images,
  names,
  nodes,
  only,
  patch,
  podChanges,
  remove,
  withImage,
  writes,
} from '../job/testing.ts';

const db = (spec = {}, pod = {}) => workload('StatefulSet', 'db', { replicas: 3, serviceName: 'peers', ...spec }, pod);
const rest = (world) => settle(world, { horizon: MINUTE });
const changes = (facts) => podChanges(facts, 'statefulset-controller').join(' ');
const NEVER_READY = { annotations: { 'kubeweave/run': 'never-ready' } };
const CLAIMS = {
  volumeClaimTemplates: [
    {
      metadata: { name: 'data' },
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    },
  ],
};

function started(set) {
  const world = boot([...nodes(2), set]);
  rest(world);
  return world;
}

function change(world, body) {
  patch(world, 'StatefulSet', 'db', body);
  return changes(rest(world));
}

describe('identity', () => {
  it('gives each pod its name, host name, labels and claim', () => {
    const world = started(db({ replicas: 2, ordinals: { start: 5 }, ...CLAIMS }));
    expect(names(world, 'Pod')).toEqual(['db-5', 'db-6']);
    expect(names(world, 'PersistentVolumeClaim')).toEqual(['data-db-5', 'data-db-6']);
    const revision = only(world, 'ControllerRevision').metadata.name;
    expect(only(world, 'Pod')).toMatchObject({
      metadata: {
        labels: {
          'statefulset.kubernetes.io/pod-name': 'db-5',
          'apps.kubernetes.io/pod-index': '5',
          'controller-revision-hash': revision,
        },
      },
      spec: { hostname: 'db-5', subdomain: 'peers', volumes: [{ persistentVolumeClaim: { claimName: 'data-db-5' } }] },
    });
    expect(only(world, 'StatefulSet').status).toEqual({
      availableReplicas: 2,
      collisionCount: 0,
      currentReplicas: 2,
      currentRevision: revision,
      observedGeneration: 1,
      readyReplicas: 2,
      replicas: 2,
      updateRevision: revision,
      updatedReplicas: 2,
    });
  });

  it('makes no successor while the old pod is terminating', () => {
    const world = started(db({ replicas: 1 }));
    const kubelets = ['kubelet/node-1', 'kubelet/node-2'];
    remove(world, 'Pod', 'db-0');
    expect(changes(settle(world, { hold: kubelets }))).toBe('');
    expect(changes(rest(world))).toBe('+db-0');
  });

  it('replaces a rejected pod under the same name, with no delay and none kept', () => {
    const world = boot([...nodes(1), db({ replicas: 1 }, { nodeName: 'node-1' })]);
    const hold = ['kubelet/node-1'];
    const facts = settle(world, { hold, horizon: 0 });
    for (let round = 0; round < 4; round++) {
      patch(world, 'Pod', 'db-0', { status: { phase: 'Failed', reason: 'Evicted' } }, 'status');
      facts.push(...settle(world, { hold, horizon: 0 }));
    }
    expect(creationTimes(world, facts, 'Pod')).toEqual([0, 0, 0, 0, 0]);
    expect(names(world, 'Pod')).toEqual(['db-0']);
  });

  it('adopts the pods and revisions of an orphaned predecessor', () => {
    const world = started(db());
    remove(world, 'StatefulSet', 'db', { propagationPolicy: 'Orphan' });
    rest(world);
    request(world, { verb: 'create', kind: 'StatefulSet', object: db() });
    expect(changes(rest(world))).toBe('');
    expect(only(world, 'StatefulSet').status.updatedReplicas).toBe(3);
    expect(all(world, 'ControllerRevision')).toHaveLength(1);
  });
});

describe('order', () => {
  it('OrderedReady starts each pod when the one before is available', () => {
    const world = boot([...nodes(2), db({ minReadySeconds: 10 })]);
    expect(creationTimes(world, rest(world), 'Pod')).toEqual([0, 10, 20]);
    expect(names(started(db({}, NEVER_READY)), 'Pod')).toEqual(['db-0']);
  });

  it('Parallel waits for none', () => {
    expect(names(started(db({ podManagementPolicy: 'Parallel' }, NEVER_READY)), 'Pod')).toHaveLength(3);
  });

  it('OrderedReady removes from the top, each when the one above is gone', () => {
    const world = started(db());
    patch(world, 'StatefulSet', 'db', { spec: { replicas: 1 } });
    expect(changes(settle(world, { hold: ['kubelet/node-1', 'kubelet/node-2'] }))).toBe('-db-2');
    expect(changes(rest(world))).toBe('-db-1');
  });
});

describe('updates', () => {
  it('go down to the partition, below which a pod comes back as it was', () => {
    const world = started(db({ updateStrategy: { rollingUpdate: { partition: 1 } } }));
    expect(change(world, withImage('app:2'))).toBe('-db-2 +db-2 -db-1 +db-1');
    remove(world, 'Pod', 'db-0');
    rest(world);
    expect(images(world)).toEqual(['app:1', 'app:2', 'app:2']);
    expect(only(world, 'StatefulSet').status).toMatchObject({ currentReplicas: 1, updatedReplicas: 2 });

    expect(change(world, { spec: { updateStrategy: { rollingUpdate: { partition: 0 } } } })).toBe('-db-0 +db-0');
    const { status } = only(world, 'StatefulSet');
    expect(status).toMatchObject({ currentReplicas: 3, currentRevision: status.updateRevision });
  });

  it('with OnDelete, wait for the user', () => {
    const world = started(db({ updateStrategy: { type: 'OnDelete' } }));
    expect(change(world, withImage('app:2'))).toBe('');
    remove(world, 'Pod', 'db-1');
    rest(world);
    expect(images(world)).toEqual(['app:1', 'app:1', 'app:2']);
  });

  it.each([
    ['OrderedReady', ''],
    ['Parallel', '-db-2 +db-2'],
  ])('with %s, undoing one whose pod never became ready does "%s"', (podManagementPolicy, expected) => {
    const world = started(db({ podManagementPolicy }));
    const { data } = only(world, 'ControllerRevision');
    expect(change(world, { spec: { template: { metadata: NEVER_READY } } })).toBe('-db-2 +db-2');
    expect(change(world, data)).toBe(expected);
    expect(all(world, 'ControllerRevision').map(({ revision }) => revision)).toEqual([3, 2]);
  });

  it('keep revisionHistoryLimit unused revisions', () => {
    const world = started(db({ replicas: 1, revisionHistoryLimit: 1 }));
    for (const image of ['app:2', 'app:3', 'app:4']) change(world, withImage(image));
    expect(all(world, 'ControllerRevision').map(({ revision }) => revision)).toEqual([3, 4]);
  });
});

describe('claim retention', () => {
  it.each([
    ['Retain', 'Retain', 2, 2],
    ['Delete', 'Retain', 1, 1],
    ['Retain', 'Delete', 2, 0],
    ['Delete', 'Delete', 1, 0],
  ])('whenScaled %s and whenDeleted %s leave %i claims, then %i', (whenScaled, whenDeleted, scaled, deleted) => {
    const persistentVolumeClaimRetentionPolicy = { whenScaled, whenDeleted };
    const world = started(db({ replicas: 2, ...CLAIMS, persistentVolumeClaimRetentionPolicy }));
    change(world, { spec: { replicas: 1 } });
    expect(all(world, 'PersistentVolumeClaim')).toHaveLength(scaled);
    remove(world, 'StatefulSet', 'db');
    rest(world);
    expect(all(world, 'PersistentVolumeClaim')).toHaveLength(deleted);
  });

  it('leaves the claims alone when a pod is only replaced', () => {
    const world = started(db({ ...CLAIMS, persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' } }));
    remove(world, 'Pod', 'db-1');
    expect(writes(rest(world), 'PersistentVolumeClaim')).toEqual([]);
  });
});

describe('maxUnavailable', () => {
  /** What the controller does up to its first create, after a new image. */
  function firstMoves(kubernetes, spec, before = (_world) => {}) {
    const world = boot([...nodes(2), db({ replicas: 4, ...spec })], { kubernetes });
    rest(world);
    before(world);
    patch(world, 'StatefulSet', 'db', withImage('app:2'));
    return changes(settle(world, { hold: ['kubelet/node-1', 'kubelet/node-2'] }));
  }
  const allowing = (maxUnavailable) => ({ updateStrategy: { rollingUpdate: { maxUnavailable } } });

  it('takes as many pods at once from 1.37, and rounds a percentage down', () => {
    expect(firstMoves('1.36', allowing(2))).toBe('-db-3');
    expect(firstMoves('1.37', allowing(2))).toBe('-db-3 -db-2');
    expect(firstMoves('1.37', allowing('49%'))).toBe('-db-3');
  });

  it('makes a Parallel rollout count a lower pod that is down', () => {
    const lose = (world) => remove(world, 'Pod', 'db-0');
    expect(firstMoves('1.36', { podManagementPolicy: 'Parallel' }, lose)).toBe('-db-3');
    expect(firstMoves('1.37', { podManagementPolicy: 'Parallel' }, lose)).toBe('');
  });
});
