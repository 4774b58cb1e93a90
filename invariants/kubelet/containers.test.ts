import { expect, test } from 'vitest';
import { template, workload } from '../../model/testing.ts';
import { findings } from '../availability/testing.ts';

const main = (more) => ({ containers: [{ name: 'main', image: 'app:1', ...more }] });
const says = (facts) => ({
  annotations: Object.fromEntries(Object.entries(facts).map(([k, v]) => [`kubeweave/${k}`, v])),
});
const web = (...parts) => workload('Deployment', 'web', {}, Object.assign({}, ...parts));
const sleeps = (seconds) => main({ lifecycle: { preStop: { exec: { command: ['sh', '-c', `sleep ${seconds}`] } } } });
const found = async (objects, options = {}) =>
  (await findings(objects, { runs: 1, ...options })).map(
    ({ property, cause, site }) => `${property} ${cause} ${site?.path.join('.')}`,
  );

test.each([
  [31, 'rollout restart deploy/web', true],
  [30, 'rollout restart deploy/web', false],
  [30, 'delete pod --all --grace-period=5', true],
  [60, 'pressure node-1 memory', false],
])('a preStop hook of %i s, after "%s", is cut off: %s', async (seconds, line, isCutOff) => {
  const expected = isCutOff ? ['prestop-finishes hook-outlasts-grace containers.0.lifecycle.preStop'] : [];
  expect(await found([web(sleeps(seconds))], { steps: [line], properties: ['prestop-finishes'] })).toEqual(expected);
});

const emptyDir = { volumes: [{ name: 'v', emptyDir: { sizeLimit: '1Gi' } }] };
const conf = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'conf' }, data: { b: '1' } };

test.each([
  [
    'replicas-converge killed-by-probe containers.0.livenessProbe',
    [web(main({ livenessProbe: { tcpSocket: { port: 1 } } }), says({ 'startup-seconds': '90' }))],
  ],
  [
    'replicas-converge probe-port-unknown containers.0.readinessProbe.httpGet.port',
    [web(main({ ports: [{ name: 'http', containerPort: 80 }], readinessProbe: { httpGet: { port: 'health' } } }))],
  ],
  [
    'replicas-converge probe-port-unknown containers.0.startupProbe.tcpSocket.port',
    [web(main({ startupProbe: { tcpSocket: { port: 'http' } } }))],
  ],
  [
    'replicas-converge runs-as-root containers.0.securityContext.runAsUser',
    [web(main({ securityContext: { runAsUser: 0 } }), { securityContext: { runAsNonRoot: true } })],
  ],
  ['replicas-converge create-refused priorityClassName', [web({ priorityClassName: 'system-made-up' })]],
  [
    'replicas-converge out-of-memory containers.0.resources.limits.memory',
    [web(main({ resources: { limits: { memory: '1Gi' } } }), says({ usage: 'memory=2Gi' }))],
  ],
  [
    'replicas-converge config-missing containers.0.env.0',
    [conf, web(main({ env: [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'conf', key: 'a' } } }] }))],
  ],
  [
    'replicas-converge needs-unmet containers.0',
    [
      workload(
        'StatefulSet',
        'db',
        { replicas: 3 },
        { ...main({ startupProbe: { tcpSocket: { port: 1 } } }), ...says({ needs: 'peers=2' }) },
      ),
    ],
  ],
  [
    'no-churn failed:Evicted volumes.0.emptyDir.sizeLimit',
    [web(main({ volumeMounts: [{ name: 'v', mountPath: '/v' }] }), emptyDir, says({ usage: 'ephemeral-storage=2Gi' }))],
  ],
  [
    'no-churn failed:SysctlForbidden securityContext.sysctls.0',
    [web({ securityContext: { sysctls: [{ name: 'net.core.somaxconn', value: '1' }] } })],
  ],
  [
    'job-completes container-never-exits containers.1',
    [
      {
        apiVersion: 'batch/v1',
        kind: 'Job',
        metadata: { name: 'work' },
        spec: {
          template: template({
            restartPolicy: 'Never',
            containers: ['main', 'proxy'].map((name) => ({ name, image: 'app:1' })),
            ...says({ 'run.proxy': 'forever' }),
          }),
        },
      },
    ],
  ],
])('a story points at the field: %s', async (expected, objects) => {
  expect(await found(objects)).toEqual([expected]);
});

test('the search finds that pods which tolerate not-ready are sent to a node that shuts down', async () => {
  const tolerant = web({ tolerations: [{ key: 'node.kubernetes.io/not-ready', operator: 'Exists' }] });
  const options = { runs: 8, faults: ['node-shutdown'], properties: ['no-churn'] };
  expect(await found([tolerant], options)).toEqual(['no-churn failed:NodeShutdown tolerations.0']);
  expect(await found([web()], options)).toEqual([]);
});
