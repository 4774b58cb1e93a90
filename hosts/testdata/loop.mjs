// A controller for the tests of --command. For so many seconds it makes a ConfigMap again that the garbage collector keeps
// deleting, and retries something every 5 ms.
import { readFileSync } from 'node:fs';
import { get, request } from 'node:http';
import { setTimeout } from 'node:timers';

const { server } = JSON.parse(readFileSync(process.env.KUBECONFIG, 'utf8')).clusters[0].cluster;
const url = `${server}/api/v1/namespaces/default/configmaps`;
const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'gone', uid: 'gone' }];
const drop = (response) => response.resume();
let isOver = false;

function make() {
  if (isOver) return;
  request(url, { method: 'POST' }, drop).end(JSON.stringify({ metadata: { name: 'orphan', ownerReferences } }));
  setTimeout(() => get(`${url}/other`, drop), 5);
}

get(`${url}?watch=true`, (response) => {
  response.on('data', (chunk) => chunk.includes('"DELETED"') && make());
  setTimeout(() => (isOver = true), 1000 * Number(process.argv[2]));
  make();
});
