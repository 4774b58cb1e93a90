// A new StatefulSet deleted for an old Database, after rabbitmq/cluster-operator#648. Written on
// @kubernetes/client-node, and lists as client-go does: with resourceVersion=0, which any API server may answer.
import * as k8s from '@kubernetes/client-node';
import type { ControllerCode } from '../../hosts/in-process/define.ts';
import { type Database, statefulSetOf } from './database.ts';

const DATABASES = { group: 'example.com', version: 'v1', plural: 'databases' };
const FINALIZER = 'example.com/database';
const RETRY = 1000;

type Target = Readonly<{ namespace: string; name: string }>;
type Remove = (apps: k8s.AppsV1Api, target: Target, database: Database) => Promise<unknown>;

function unless(code: number): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof k8s.ApiException && error.code === code)) throw error;
  };
}

function operator(removeStatefulSet: Remove): ControllerCode {
  return (config) => {
    const apps = config.makeApiClient(k8s.AppsV1Api);
    const custom = config.makeApiClient(k8s.CustomObjectsApi);
    const databases = k8s.makeInformer(config, '/apis/example.com/v1/databases', () =>
      custom.listCustomObjectForAllNamespaces({ ...DATABASES, resourceVersion: '0' }),
    );
    const sets = k8s.makeInformer(config, '/apis/apps/v1/statefulsets', () => apps.listStatefulSetForAllNamespaces());

    async function reconcile(target: Target): Promise<void> {
      const database = databases.get(target.name, target.namespace) as Database | undefined;
      if (!database) return;
      const setFinalizers = (finalizers: string[]): Promise<unknown> => {
        const body = { ...database, metadata: { ...database.metadata, finalizers } };
        return custom.replaceNamespacedCustomObject({ ...DATABASES, ...target, body });
      };
      if (database.metadata.deletionTimestamp) {
        await removeStatefulSet(apps, target, database).catch(unless(404));
        await setFinalizers([]);
      } else if (!database.metadata.finalizers) await setFinalizers([FINALIZER]);
      else if (!sets.get(target.name, target.namespace)) {
        // No claims: one that the collector takes late from an earlier Database would be a race of its own.
        const set = statefulSetOf(database);
        const body = { ...set, spec: { ...set.spec, volumeClaimTemplates: undefined } } as object;
        await apps.createNamespacedStatefulSet({ namespace: target.namespace, body }).catch(unless(409));
      } else if (sets.get(target.name, target.namespace)?.spec?.replicas !== database.spec.members) {
        const body = [{ op: 'replace', path: '/spec/replicas', value: database.spec.members }];
        await apps.patchNamespacedStatefulSet({ ...target, body });
      }
    }

    let queue = Promise.resolve();
    const enqueue = (target: Target): void => {
      queue = queue.then(() => reconcile(target)).catch(() => void setTimeout(enqueue, RETRY, target));
    };
    for (const informer of [databases, sets]) {
      informer.on('change', ({ metadata }: k8s.KubernetesObject) =>
        enqueue({ namespace: metadata?.namespace ?? '', name: metadata?.name ?? '' }),
      );
      informer.on('error', () => setTimeout(() => void informer.start(), RETRY));
      void informer.start();
    }
  };
}

/** The fault: it deletes by name, and the name may by now be another Database's. */
export const faulty = operator((apps, target) => apps.deleteNamespacedStatefulSet(target));

export const mended = operator(async (apps, target, database) => {
  const { metadata } = await apps.readNamespacedStatefulSet(target);
  if (metadata?.ownerReferences?.[0]?.uid !== database.metadata.uid) return;
  await apps.deleteNamespacedStatefulSet({ ...target, body: { preconditions: { uid: metadata?.uid } } });
});
