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
function entryOf({ metadata: { name, namespace } }: Website, url?: string): k8s.V1ConfigMap {
  const metadata = { name: 'website-directory', namespace, labels: { [MANAGED_BY]: MANAGER } };
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: url === undefined ? undefined : { [name]: url } };
}

// Reconciling.

type Child = k8s.KubernetesObject;

async function apply(site: Website, object: Child): Promise<void> {
  const manager = `${MANAGER}-${site.metadata.name}`;
  await objects.patch(object, undefined, undefined, manager, true, k8s.PatchStrategy.ServerSideApply);
}

/** Whether `actual` says all that `wanted` does. It may say more: the server adds defaults. */
function covers(actual: unknown, wanted: unknown): boolean {
  if (typeof wanted !== 'object' || wanted === null) return actual === wanted;
  return Object.entries(wanted).every(([field, value]) => covers(Reflect.get(Object(actual), field), value));
}

/** A stale cache does no harm here: the event that it lacks is still to come, and queues the Website again. */
async function ensure(site: Website, cache: k8s.ObjectCache<Child>, object: Child): Promise<void> {
  const { apiVersion, kind, ...wanted } = object;
  if (!covers(cache.get(object.metadata?.name ?? '', site.metadata.namespace), wanted)) await apply(site, object);
}

/** The resourceVersion makes a patch fail if the cached Website is out of date. */
async function setFinalizers({ metadata }: Website, finalizers: string[]): Promise<void> {
  const { name, namespace, resourceVersion } = metadata;
  const body = { metadata: { resourceVersion, finalizers } };
  await custom.patchNamespacedCustomObject({ ...WEBSITES, namespace, name, body }, MERGE_PATCH);
}

async function setStatus(site: Website, status: Website['status']): Promise<void> {
  const { name, namespace, resourceVersion } = site.metadata;
  if (covers(site.status, status)) return;
  const body = { metadata: { resourceVersion }, status };
  await custom.patchNamespacedCustomObjectStatus({ ...WEBSITES, namespace, name, body }, MERGE_PATCH);
}

async function reconcile(site: Website): Promise<void> {
  const { name, namespace, generation = 0, deletionTimestamp, finalizers = [] } = site.metadata;
  if (deletionTimestamp) {
    if (!finalizers.includes(FINALIZER)) return;
    await apply(site, entryOf(site));
    const others = finalizers.filter((finalizer) => finalizer !== FINALIZER);
    return setFinalizers(site, others);
  }
  // The patch's own event brings the Website back here.
  if (!finalizers.includes(FINALIZER)) return setFinalizers(site, [...finalizers, FINALIZER]);

  const url = `http://${name}.${namespace}.svc`;
  await ensure(site, configMaps, pageOf(site));
  await ensure(site, services, serviceOf(site));
  await ensure(site, deployments, deploymentOf(site));
  await ensure(site, configMaps, entryOf(site, url));
  const readyReplicas = deployments.get(name, namespace)?.status?.readyReplicas ?? 0;
  await setStatus(site, { observedGeneration: generation, readyReplicas, url });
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

function follow<T extends Child>(
  path: string,
  list: k8s.ListPromise<T>,
  onChange: (object: T) => void,
  selector?: string,
): k8s.ObjectCache<T> {
  const informer = k8s.makeInformer(config, path, list, selector);
  informer.on('change', (object) => onChange(object as T));
  informer.on('error', () => setTimeout(() => void informer.start(), 1000));
  void informer.start();
  return informer;
}

function enqueueSite({ metadata }: Website): void {
  enqueue(`${metadata.namespace}/${metadata.name}`);
}

/** The directory has no owner, and concerns every Website beside it. */
function enqueueOwner({ metadata }: Child): void {
  const owner = metadata?.ownerReferences?.find(({ kind }) => kind === 'Website');
  if (owner) enqueue(`${metadata?.namespace}/${owner.name}`);
  else websites.list(metadata?.namespace).forEach(enqueueSite);
}

const ours = { labelSelector: `${MANAGED_BY}=${MANAGER}` };
const followOurs = <T extends Child>(path: string, list: k8s.ListPromise<T>): k8s.ObjectCache<T> =>
  follow(path, list, enqueueOwner, ours.labelSelector);

const websites = follow(
  '/apis/example.com/v1/websites',
  () => custom.listCustomObjectForAllNamespaces(WEBSITES),
  enqueueSite,
);
const deployments = followOurs('/apis/apps/v1/deployments', () => apps.listDeploymentForAllNamespaces(ours));
const services = followOurs('/api/v1/services', () => core.listServiceForAllNamespaces(ours));
const configMaps = followOurs('/api/v1/configmaps', () => core.listConfigMapForAllNamespaces(ours));

createServer((_request, response) => response.end('ok')).listen(Number(process.env.HEALTH_PORT ?? 8081), '127.0.0.1');
process.on('SIGTERM', () => process.exit(0));
