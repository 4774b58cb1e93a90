// Builders for tests of claims and volumes.
import { all } from '../../testing.ts';

const ONCE = ['ReadWriteOnce'];

export function claim(name, { size = '1Gi', ...spec }: any = {}) {
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name, namespace: 'default' },
    spec: { accessModes: ONCE, storageClassName: 'disks', resources: { requests: { storage: size } }, ...spec },
  };
}

export function volume(name, { size = '1Gi', labels, ...spec }: any = {}) {
  const csi = { driver: 'disk.example.com', volumeHandle: name };
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name, labels },
    spec: { accessModes: ONCE, storageClassName: 'disks', capacity: { storage: size }, csi, ...spec },
  };
}

export function storageClass(more: any = {}) {
  const metadata = { name: 'disks' };
  return { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata, provisioner: 'disk.example.com', ...more };
}

export const FIRST_CONSUMER = { volumeBindingMode: 'WaitForFirstConsumer' };

/** For a pod's options. */
export const using = (claimName) => ({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] });

export const named = (world, kind, name) => all(world, kind).find(({ metadata }) => metadata.name === name);
