// An ordinary entry file: it copies each Note's text into a ConfigMap.
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import * as k8s from '@kubernetes/client-node';
import { lives } from './lives.ts';

type Note = k8s.KubernetesObject & { spec: { text: string } };

const config = new k8s.KubeConfig();
config.loadFromDefault();
const core = config.makeApiClient(k8s.CoreV1Api);
const custom = config.makeApiClient(k8s.CustomObjectsApi);
const list = (): Promise<k8s.KubernetesListObject<Note>> =>
  custom.listClusterCustomObject({ group: 'example.com', version: 'v1', plural: 'notes' });
const informer = k8s.makeInformer<Note>(config, '/apis/example.com/v1/notes', list);

async function reconcile(name: string, namespace: string): Promise<void> {
  const note = informer.get(name, namespace);
  if (!note) return;
  const ownerReferences = [
    { apiVersion: 'example.com/v1', kind: 'Note', name, uid: note.metadata?.uid ?? '', controller: true },
  ];
  const body = { metadata: { name, ownerReferences }, data: { text: note.spec.text, life: String(lives.count) } };
  try {
    await core.replaceNamespacedConfigMap({ name, namespace, body });
  } catch (error) {
    if ((error as k8s.ApiException<unknown>).code !== 404) throw error;
    await core.createNamespacedConfigMap({ namespace, body });
  }
}

let queue = Promise.resolve();
function enqueue(note: Note): void {
  const { name = '', namespace = '' } = note.metadata ?? {};
  queue = queue.then(() => reconcile(name, namespace)).catch(() => void sleep(2000).then(() => enqueue(note)));
}

informer.on('add', enqueue);
informer.on('update', enqueue);
informer.on('error', (error) => {
  console.error('the watch failed', error);
  process.exit(1);
});
process.on('SIGTERM', () => process.exit(0));
createServer((_request, response) => response.end('ok')).listen(Number(process.env.HEALTH_PORT ?? 0), '127.0.0.1');
setInterval(() => informer.list().forEach(enqueue), 30_000);
lives.count++;
await informer.start();
console.log('started');
