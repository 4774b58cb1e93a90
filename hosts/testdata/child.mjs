// A controller for the tests of --command. It writes a ConfigMap at its start, another after an hour, and one after 20.
// A second thread waits for that hour on a lock.
import { readFileSync } from 'node:fs';
import { get, request } from 'node:http';
import { networkInterfaces } from 'node:os';
import { setTimeout } from 'node:timers';
import { Worker } from 'node:worker_threads';

const { server } = JSON.parse(readFileSync(process.argv[2], 'utf8')).clusters[0].cluster;
const url = `${server}/api/v1/namespaces/default/configmaps`;
const write = (name, data) =>
  request(url, { method: 'POST' }, (response) => response.resume()).end(JSON.stringify({ metadata: { name }, data }));

get(`${url}?watch=true`, (response) => {
  response.resume();
  write('start', { variables: Object.keys(process.env).join(), networks: Object.keys(networkInterfaces()).join() });
  const began = Date.now();
  const note = (name) => write(name, { minutes: String(Math.round((Date.now() - began) / 60_000)) });
  setTimeout(note, 3_600_000, 'later');
  setTimeout(note, 20 * 3_600_000, 'resynced');
  const wait = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3_600_000)';
  new Worker(wait, { eval: true }).on('exit', () => note('unlocked'));
});
