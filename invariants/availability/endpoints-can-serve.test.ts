import { expect, test } from 'vitest';
import { template } from '../../model/testing.ts';
import { annotated, findings, listening, service, web } from './testing.ts';

const job = (podOptions = {}) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name: 'migrate' },
  spec: { template: template({ labels: { app: 'web' }, restartPolicy: 'Never', ...podOptions }) },
});
const check = (objects) => findings(objects, { properties: ['endpoints-can-serve'] });
const hook = (event) => annotated(job(), { 'helm.sh/hook': event });

test.each([
  ['a Job', job()],
  ['a hook of an install', hook('post-install')],
  ['a hook that only an upgrade would run', hook('post-upgrade')],
])("the pod of %s among a workload's is found", async (_name, task) => {
  expect(await check([web(1), service(), task])).toMatchObject([
    { cause: 'task-selected', object: 'Job/default/migrate' },
  ]);
});

test.each([
  ['has other labels', [web(1), service(), job({ labels: { app: 'migrate' } })]],
  [
    'lacks the named port',
    [
      web(1, {}, listening({ name: 'http', containerPort: 80 })),
      service('web', { ports: [{ port: 80, targetPort: 'http' }] }),
      job(),
    ],
  ],
  ['declares the port', [web(1), service(), job(listening({ containerPort: 80 }))]],
  ['has the Service to itself', [service(), job()]],
  ["is Helm's test", [web(1), service(), hook('test')]],
])('a Job that %s is not', async (_name, objects) => {
  expect(await check(objects)).toEqual([]);
});

test('a pod that takes time to start needs a probe', async () => {
  const slow = (more) =>
    web(1, {}, { ...listening({ containerPort: 80 }, more), annotations: { 'kubeweave/startup-seconds': '20' } });
  expect(await check([slow({}), service()])).toMatchObject([{ cause: 'ready-too-soon' }]);
  expect(await check([slow({ readinessProbe: { tcpSocket: { port: 80 } } }), service()])).toEqual([]);
});
