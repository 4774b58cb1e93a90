// A controller for the tests of --command that knows no kubeconfig. It labels each new ConfigMap through a webhook, refuses
// one that is named "bad", and writes down what two outside services have said.
import { Buffer } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { createServer as createPlainServer } from 'node:http';
import { createServer, request } from 'node:https';
import { json } from 'node:stream/consumers';

const account = (name) => readFileSync(`/var/run/secrets/kubernetes.io/serviceaccount/${name}`, 'utf8');
const served = (name) => readFileSync(`${process.argv[2]}/${name}`);
const url = `https://kubernetes.default.svc/api/v1/namespaces/${account('namespace')}/configmaps`;
const send = (method, query, body) =>
  request(url + query, { method, ca: account('ca.crt') }, (response) => response.resume()).end(JSON.stringify(body));

createPlainServer((_request, response) => response.end('ok')).listen(8081, '127.0.0.1');
createServer({ cert: served('tls.crt'), key: served('tls.key') }, async (incoming, response) => {
  const { uid, name } = (await json(incoming)).request;
  const patch = Buffer.from(JSON.stringify([{ op: 'add', path: '/metadata/labels', value: { seen: 'yes' } }]));
  const answer = { uid, allowed: name !== 'bad', patch: patch.toString('base64') };
  response.end(JSON.stringify({ response: answer }));
}).listen(10250, '127.0.0.1');

send('GET', '?watch=true');
const said = (address) =>
  globalThis.fetch(address).then(
    (response) => response.text(),
    (error) => error.cause.code,
  );
const data = {
  mocked: await said('https://eu.db.example.test/orders'),
  other: await said('http://other.invalid'),
};
for (const name of ['bad', 'said']) send('POST', '', { metadata: { name }, data });
