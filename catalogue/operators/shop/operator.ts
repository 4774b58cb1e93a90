// An ordinary operator for Shops. Each gets a ConfigMap, a Secret, a Deployment, perhaps a Service, an entry in the
// namespace `registry`, and a database from a provider. It is right unless the variable MISTAKE names one of mistakes.ts.
import { randomUUID } from 'node:crypto';
import * as k8s from '@kubernetes/client-node';
import type { Mistake } from './mistakes.ts';

interface Shop extends k8s.KubernetesObject {
  metadata: k8s.V1ObjectMeta & { name: string; namespace: string; uid: string };
  spec: { version: string; replicas: number; plan: string; banner?: string; public: boolean };
  status?: { observedGeneration?: number; ready?: number; database?: string; checked?: string };
}
type Child = k8s.KubernetesObject & { metadata: k8s.V1ObjectMeta; data?: object; stringData?: object; spec?: object };
type Database = { id: string; plan: string };

const makes = (mistake: Mistake): boolean => process.env.MISTAKE === mistake;

const SHOPS = { group: 'example.com', version: 'v1', plural: 'shops' };
const FINALIZER = 'example.com/shop';
const APPLIED = 'example.com/applied';
const MERGE = k8s.setHeaderOptions('Content-Type', k8s.PatchStrategy.MergePatch);

const config = new k8s.KubeConfig();
config.loadFromDefault();
const core = config.makeApiClient(k8s.CoreV1Api);
const apps = config.makeApiClient(k8s.AppsV1Api);
const custom = config.makeApiClient(k8s.CustomObjectsApi);
const objects = k8s.KubernetesObjectApi.makeApiClient(config);

const unless = (code: number) => (error: { code?: number }) => {
  if (error.code !== code) throw error;
};

async function provider<T>(method: string, path: string, body?: object): Promise<T> {
  const response = await fetch(`https://db.example.com/databases${path}`, { method, body: JSON.stringify(body) });
  if (!response.ok)
    throw Object.assign(new Error(`the provider answered ${response.status}`), { code: response.status });
  return (await response.json()) as T;
}

const databasesOf = ({ metadata }: Shop): Promise<Database[]> => provider('GET', `?owner=${metadata.uid}`);

function metadataOf({ metadata: { name, namespace, uid } }: Shop, isOwned = true): k8s.V1ObjectMeta {
  const ownerReferences = [{ apiVersion: 'example.com/v1', kind: 'Shop', name, uid, controller: true }];
  return { name, namespace, labels: { shop: name, shopNamespace: namespace }, ...(isOwned && { ownerReferences }) };
}

const entryOf = ({ metadata }: Shop): { name: string; namespace: string } => ({
  name: `${metadata.namespace}-${metadata.name}`,
  namespace: 'registry',
});

async function ensure(cache: k8s.ObjectCache<k8s.KubernetesObject>, child: Child): Promise<void> {
  const { name = '', namespace } = child.metadata;
  const applied = JSON.stringify([child.metadata.ownerReferences, child.data, child.spec]);
  const cached = cache.get(name, namespace);
  if (cached && (makes('never-updates') || cached.metadata?.annotations?.[APPLIED] === applied)) return;
  const body = { ...child, metadata: { ...child.metadata, annotations: { [APPLIED]: applied } } };
  if (cached && makes('keeps-removed-key')) await objects.patch(body);
  else await objects.patch(body, undefined, undefined, 'shops', true, k8s.PatchStrategy.ServerSideApply);
}

async function ensurePassword(shop: Shop): Promise<void> {
  const { name, namespace } = shop.metadata;
  if (secrets.list(namespace).some(({ metadata }) => metadata?.labels?.shop === name)) return;
  const naming = makes('generates-name') ? { name: undefined, generateName: `${name}-` } : {};
  const metadata = { ...metadataOf(shop, !makes('no-owner')), ...naming };
  await core
    .createNamespacedSecret({ namespace, body: { metadata, stringData: { password: randomUUID() } } })
    .catch(unless(409));
}

async function ensureDatabase(shop: Shop): Promise<string> {
  const { plan } = shop.spec;
  const [database] = makes('orders-twice') && !shop.status?.database ? [] : await databasesOf(shop);
  if (!database) return (await provider<Database>('POST', '', { owner: shop.metadata.uid, plan })).id;
  if (database.plan !== plan) await provider('PATCH', `/${database.id}`, { plan });
  return database.id;
}

async function ensureChildren(shop: Shop): Promise<void> {
  const { name, namespace } = shop.metadata;
  const { version, replicas, banner } = shop.spec;
  const metadata = metadataOf(shop);
  const entry = { ...metadataOf(shop, makes('owner-across-namespaces')), ...entryOf(shop) };
  await ensure(configMaps, { apiVersion: 'v1', kind: 'ConfigMap', metadata: entry, data: { version } });
  await ensure(configMaps, { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { title: name, banner } });
  await ensurePassword(shop);

  const labels = { shop: name, ...(makes('changes-selector') && { version }) };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'shop', image: `shop:${version}` }] } };
  const spec = { replicas, selector: { matchLabels: labels }, template };
  await ensure(deployments, { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec });

  const exposure = { selector: { shop: name }, ports: [{ port: 80 }] };
  if (shop.spec.public) await ensure(services, { apiVersion: 'v1', kind: 'Service', metadata, spec: exposure });
  else if (services.get(name, namespace) && !makes('keeps-surplus'))
    await core.deleteNamespacedService({ name, namespace }).catch(unless(404));
}

async function cleanUp(shop: Shop): Promise<void> {
  const deletion = core.deleteNamespacedConfigMap(entryOf(shop));
  await (makes('gone-is-an-error') ? deletion : deletion.catch(unless(404)));
  for (const { id } of await databasesOf(shop)) await provider('DELETE', `/${id}`);
}

function setFinalizers({ metadata: { name, namespace, resourceVersion } }: Shop, finalizers: string[]): Promise<Shop> {
  const body = { metadata: { resourceVersion, finalizers } };
  return custom.patchNamespacedCustomObject({ ...SHOPS, name, namespace, body }, MERGE);
}

async function setStatus(shop: Shop, status: NonNullable<Shop['status']>): Promise<void> {
  const { name, namespace } = shop.metadata;
  if (Object.entries(status).every(([field, value]) => Reflect.get(shop.status ?? {}, field) === value)) return;
  const write = makes('missing-verb')
    ? custom.replaceNamespacedCustomObjectStatus({ ...SHOPS, name, namespace, body: { ...shop, status } })
    : custom.patchNamespacedCustomObjectStatus({ ...SHOPS, name, namespace, body: { status } }, MERGE);
  await (makes('swallows-error') ? write.catch((error: Error) => console.error(error.message)) : write);
}

const done = new Map<string, number | undefined>();

async function reconcile(namespace: string, name: string): Promise<void> {
  const shop = (await custom.getNamespacedCustomObject({ ...SHOPS, namespace, name }).catch(unless(404))) as
    Shop | undefined;
  if (!shop) return;
  const { deletionTimestamp, finalizers = [], generation } = shop.metadata;
  if (deletionTimestamp) {
    if (!finalizers.includes(FINALIZER)) return;
    const steps = [() => cleanUp(shop), () => setFinalizers(shop, [])];
    for (const step of makes('finalizer-goes-first') ? steps.reverse() : steps) await step();
    return;
  }
  // The patch's own event brings the Shop back here.
  if (!finalizers.includes(FINALIZER) && !makes('no-finalizer')) return void (await setFinalizers(shop, [FINALIZER]));

  const isDone = makes('marks-first')
    ? shop.status?.observedGeneration === generation
    : makes('remembers-by-name') && done.get(name) === generation;
  if (makes('marks-first')) await setStatus(shop, { observedGeneration: generation });
  if (!isDone) await ensureChildren(shop);
  done.set(name, generation);
  await setStatus(shop, {
    observedGeneration: generation,
    database: await ensureDatabase(shop),
    ready: deployments.get(name, namespace)?.status?.readyReplicas ?? 0,
    ...(makes('stamps-status') && { checked: new Date().toISOString() }),
  });
}

const queue = new Set<string>();
let isWorking = false;

async function enqueue(key: string): Promise<void> {
  queue.add(key);
  if (isWorking) return;
  isWorking = true;
  for (const next of queue) {
    queue.delete(next);
    const [namespace = '', name = ''] = next.split('/');
    await reconcile(namespace, name).catch((error: { code?: number }) => {
      if (makes('uncaught-rejection') && error.code !== 409) throw error;
      setTimeout(() => void enqueue(next), 1000);
    });
  }
  isWorking = false;
}

const starts: Promise<void>[] = [];

function follow<T extends k8s.KubernetesObject>(
  path: string,
  list: k8s.ListPromise<T>,
  isWatched = true,
): k8s.Informer<T> & k8s.ObjectCache<T> {
  const informer = k8s.makeInformer(config, path, list);
  informer.on('change', (object) => {
    const { name, namespace, labels } = (object as T).metadata ?? {};
    if (path.endsWith('/shops')) void enqueue(`${namespace}/${name}`);
    else if (labels?.shop && isWatched) void enqueue(`${labels.shopNamespace}/${labels.shop}`);
  });
  const start = (): Promise<void> => informer.start().catch(restart);
  const restart = (): void => void (makes('watch-stays-down') || setTimeout(() => void start(), 1000));
  informer.on('error', restart);
  starts.push(Promise.resolve().then(start));
  return informer;
}

const configMaps = follow('/api/v1/configmaps', () => core.listConfigMapForAllNamespaces());
const secrets = follow('/api/v1/secrets', () => core.listSecretForAllNamespaces());
const services = follow('/api/v1/services', () => core.listServiceForAllNamespaces(), !makes('unwatched-child'));
const deployments = follow('/apis/apps/v1/deployments', () => apps.listDeploymentForAllNamespaces());
await Promise.all(starts);
const shops = follow<Shop>('/apis/example.com/v1/shops', () => custom.listCustomObjectForAllNamespaces(SHOPS));
if (makes('no-finalizer')) shops.on('delete', (shop) => void cleanUp(shop).catch(console.error));
