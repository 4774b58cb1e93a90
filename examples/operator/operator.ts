// An operator for Websites. Each gets a ConfigMap, a Deployment and a Service, and an entry in its namespace's
// directory. It is an ordinary program, and knows nothing of kubeweave:
//
//   kubeweave check examples/operator --controller examples/operator/operator.ts
import { createServer } from 'node:http';
import * as k8s from '@kubernetes/client-node';

interface Website extends k8s.KubernetesObject {
  metadata: k8s.V1ObjectMeta & { name: string; namespace: string; uid: string };
  spec: { image: string; replicas: number; page: string };
  status?: { observedGeneration?: number; readyReplicas?: number; url?: string };
}

const WEBSITES = { group: 'example.com', version: 'v1', plural: 'websites' };
const MANAGER = 'website-operator';
const FINALIZER = 'example.com/directory';
const MANAGED_BY = 'app.kubernetes.io/managed-by';
const MERGE_PATCH = k8s.setHeaderOptions('Content-Type', k8s.PatchStrategy.MergePatch);

const config = new k8s.KubeConfig();
config.loadFromDefault();
const core = config.makeApiClient(k8s.CoreV1Api);
const apps = config.makeApiClient(k8s.AppsV1Api);
const custom = config.makeApiClient(k8s.CustomObjectsApi);
const objects = k8s.KubernetesObjectApi.makeApiClient(config);

// What a Website should have.

function apply<T extends k8s.KubernetesObject>(object: T, manager = MANAGER): Promise<T> {
  return objects.patch(object, undefined, undefined, manager, true, k8s.PatchStrategy.ServerSideApply);
}

function childMetadata({ metadata: { name, namespace, uid } }: Website): k8s.V1ObjectMeta {
  const owner = { apiVersion: 'example.com/v1', kind: 'Website', name, uid, controller: true };
  return { name, namespace, labels: { [MANAGED_BY]: MANAGER }, ownerReferences: [owner] };
}

function pageOf(site: Website): k8s.V1ConfigMap {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: childMetadata(site), data: { 'index.html': site.spec.page } };
}

function deploymentOf(site: Website): k8s.V1Deployment {
  const labels = { website: site.metadata.name };
  const volumeMounts = [{ name: 'page', mountPath: '/usr/share/nginx/html' }];
  const containers = [{ name: 'server', image: site.spec.image, ports: [{ containerPort: 80 }], volumeMounts }];
  const volumes = [{ name: 'page', configMap: { name: site.metadata.name } }];
  const template = { metadata: { labels }, spec: { containers, volumes } };
  const spec = { replicas: site.spec.replicas, selector: { matchLabels: labels }, template };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: childMetadata(site), spec };
}

function serviceOf(site: Website): k8s.V1Service {
  const spec = { selector: { website: site.metadata.name }, ports: [{ name: 'http', port: 80 }] };
  return { apiVersion: 'v1', kind: 'Service', metadata: childMetadata(site), spec };
}

/** The directory is shared, so no owner reference can clean it up. Each Website manages its own entry. */
async function publish({ metadata: { name, namespace } }: Website, url: string | undefined): Promise<void> {
  const data = url === undefined ? undefined : { [name]: url };
  const directory = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'website-directory', namespace }, data };
  await apply(directory, `${MANAGER}-${name}`);
}

// Reconciling.

/** The resourceVersion makes a patch fail if the cached Website is out of date. */
async function setFinalizers({ metadata }: Website, finalizers: string[]): Promise<void> {
  const { name, namespace, resourceVersion } = metadata;
  const body = { metadata: { resourceVersion, finalizers } };
  await custom.patchNamespacedCustomObject({ ...WEBSITES, namespace, name, body }, MERGE_PATCH);
}

async function setStatus(site: Website, status: Required<NonNullable<Website['status']>>): Promise<void> {
  const { name, namespace, resourceVersion } = site.metadata;
  const isCurrent = (field: string): boolean => Reflect.get(status, field) === Reflect.get(site.status ?? {}, field);
  if (Object.keys(status).every(isCurrent)) return;
  const body = { metadata: { resourceVersion }, status };
  await custom.patchNamespacedCustomObjectStatus({ ...WEBSITES, namespace, name, body }, MERGE_PATCH);
}

async function reconcile(site: Website): Promise<void> {
  const { name, namespace, generation = 0, deletionTimestamp, finalizers = [] } = site.metadata;
  if (deletionTimestamp) {
    if (!finalizers.includes(FINALIZER)) return;
    await publish(site, undefined);
    const others = finalizers.filter((finalizer) => finalizer !== FINALIZER);
    return setFinalizers(site, others);
  }
  // The patch's own event brings the Website back here.
  if (!finalizers.includes(FINALIZER)) return setFinalizers(site, [...finalizers, FINALIZER]);

  const url = `http://${name}.${namespace}.svc`;
  await apply(pageOf(site));
  await apply(serviceOf(site));
  const deployment = await apply(deploymentOf(site));
  await publish(site, url);
  await setStatus(site, { observedGeneration: generation, readyReplicas: deployment.status?.readyReplicas ?? 0, url });
}

// The work queue: one key at a time, and a key that fails is tried again with back-off.

const queue = new Set<string>();
const failures = new Map<string, number>();
let working = false;

function enqueue(key: string): void {
  queue.add(key);
  if (!working) void work();
}

async function work(): Promise<void> {
  working = true;
  for (const key of queue) {
    queue.delete(key);
    const [namespace, name = ''] = key.split('/');
    try {
      const site = websites.get(name, namespace);
      if (site) await reconcile(site);
      failures.delete(key);
    } catch (error) {
      const count = failures.get(key) ?? 0;
      failures.set(key, count + 1);
      console.error(`${key}: ${error instanceof k8s.ApiException ? `status ${error.code}` : String(error)}`);
      setTimeout(() => enqueue(key), Math.min(100 * 2 ** count, 60_000));
    }
  }
  working = false;
}

// Watching.

function follow<T extends k8s.KubernetesObject>(informer: k8s.Informer<T>, onChange: (object: T) => void): void {
  informer.on('add', onChange);
  informer.on('update', onChange);
  informer.on('delete', onChange);
  informer.on('error', () => setTimeout(() => void informer.start(), 1000));
  void informer.start();
}

const websites = k8s.makeInformer<Website>(config, '/apis/example.com/v1/websites', () =>
  custom.listCustomObjectForAllNamespaces(WEBSITES),
);
follow(websites, ({ metadata }) => enqueue(`${metadata.namespace}/${metadata.name}`));

const labelSelector = `${MANAGED_BY}=${MANAGER}`;
const children: Record<string, k8s.ListPromise<k8s.KubernetesObject>> = {
  '/apis/apps/v1/deployments': () => apps.listDeploymentForAllNamespaces({ labelSelector }),
  '/api/v1/services': () => core.listServiceForAllNamespaces({ labelSelector }),
  '/api/v1/configmaps': () => core.listConfigMapForAllNamespaces({ labelSelector }),
};
for (const [path, list] of Object.entries(children)) {
  follow(k8s.makeInformer(config, path, list, labelSelector), ({ metadata }) => {
    const owner = metadata?.ownerReferences?.find(({ kind }) => kind === 'Website');
    if (owner) enqueue(`${metadata?.namespace}/${owner.name}`);
  });
}

createServer((_request, response) => response.end('ok')).listen(Number(process.env.HEALTH_PORT ?? 8081), '127.0.0.1');
process.on('SIGTERM', () => process.exit(0));
