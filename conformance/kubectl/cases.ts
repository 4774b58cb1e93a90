// An object, what someone else does to it, and its next version. Each is applied on the client's side and on the server's.
import type { Json } from '../../model/objects/edit.ts';

export interface ApplyCase {
  readonly first: Json;
  /** Lines of kubectl, in which NAME stands for the object. */
  readonly between?: readonly string[];
  readonly second: Json;
}

const labels = { app: 'web' };
const main = { name: 'main', image: 'app:1' };
const template = (container: Json = {}, spec: Json = {}): Json => ({
  metadata: { labels },
  spec: { containers: [{ ...main, ...container }], ...spec },
});
const workload = (kind: string, spec: Json, metadata: Json = {}): Json => ({
  apiVersion: 'apps/v1',
  kind,
  metadata,
  spec: { selector: { matchLabels: labels }, template: template(), ...spec },
});
const web = (spec: Json = {}, metadata: Json = {}): Json => workload('Deployment', spec, metadata);
const running = (container: Json, spec?: Json): Json => web({ template: template(container, spec) });
const service = (spec: Json): Json => ({
  apiVersion: 'v1',
  kind: 'Service',
  spec: { selector: labels, ports: [{ port: 80 }], ...spec },
});
const configMap = (data: Json): Json => ({ apiVersion: 'v1', kind: 'ConfigMap', data });
const budget = (spec: Json): Json => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  spec: { selector: { matchLabels: labels }, ...spec },
});
const job = (container: Json): Json => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  spec: { template: template(container, { restartPolicy: 'Never' }) },
});
const claiming = (spec: Json): Json =>
  workload('StatefulSet', {
    volumeClaimTemplates: [
      {
        metadata: { name: 'data' },
        spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec },
      },
    ],
  });

const SCALE = ['scale NAME --replicas 3'];
const TAG = ['label NAME other=kept', 'annotate NAME other=kept'];
const own = { labels: { own: 'a' }, annotations: { own: 'a' } };
const dns = (protocol: string): Json => ({ name: protocol.toLowerCase(), port: 53, protocol });

export const applyCases: Readonly<Record<string, ApplyCase>> = {
  'replicas are dropped': { first: web({ replicas: 2 }), second: web() },
  'replicas are dropped after a scale': { first: web({ replicas: 2 }), between: SCALE, second: web() },
  'replicas are the same after a scale': { first: web({ replicas: 2 }), between: SCALE, second: web({ replicas: 2 }) },
  'replicas stay null after a scale': {
    first: web({ replicas: null }),
    between: SCALE,
    second: web({ replicas: null }),
  },
  'replicas become null': { first: web({ replicas: 2 }), second: web({ replicas: null }) },
  'maps are dropped': { first: web({}, own), between: TAG, second: web() },
  'maps become null': { first: web({}, own), between: TAG, second: web({}, { labels: null, annotations: null }) },
  'maps become empty': { first: web({}, own), between: TAG, second: web({}, { labels: {}, annotations: {} }) },
  'a label becomes null': {
    first: web({}, own),
    between: TAG,
    second: web({}, { labels: { own: null, other: null } }),
  },
  'the strategy becomes Recreate': { first: web(), second: web({ strategy: { type: 'Recreate' } }) },
  'the image was set by another': { first: web(), between: ['set image NAME main=app:2'], second: web() },
  'variables change': {
    first: running({
      env: [
        { name: 'A', value: 'a' },
        { name: 'B', value: 'b' },
      ],
    }),
    between: ['set env NAME C=c'],
    second: running({
      env: [
        { name: 'D', value: 'd' },
        { name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      ],
    }),
  },
  'variables become null': {
    first: running({ env: [{ name: 'A', value: 'a' }] }),
    between: ['set env NAME C=c'],
    second: running({ env: null }),
  },
  'limits are dropped': {
    first: running({ resources: { limits: { cpu: 1 }, requests: { cpu: '0.5' } } }),
    second: running({ resources: { requests: { cpu: '500m' } } }),
  },
  'a probe changes its action': {
    first: running({ readinessProbe: { httpGet: { port: 80 } } }),
    second: running({ readinessProbe: { tcpSocket: { port: 80 } } }),
  },
  'a volume changes its source': {
    first: running({}, { volumes: [{ name: 'a', configMap: { name: 'a' } }] }),
    second: running({}, { volumes: [{ name: 'a', emptyDir: {} }] }),
  },
  'the account is dropped': { first: running({}, { serviceAccountName: 'a' }), second: web() },
  'a Service gains a protocol on one port': {
    first: service({ ports: [dns('TCP')] }),
    second: service({ ports: [dns('TCP'), dns('UDP')] }),
  },
  'a Service loses a protocol on one port': {
    first: service({ ports: [dns('TCP'), dns('UDP')] }),
    second: service({ ports: [dns('TCP')] }),
  },
  'a Service gains a port for two protocols': {
    first: service({ ports: [{ name: 'http', port: 80 }] }),
    second: service({ ports: [{ name: 'http', port: 80 }, dns('TCP'), dns('UDP')] }),
  },
  'a value becomes null': { first: configMap({ a: 'a', b: 'b' }), second: configMap({ a: 'a', b: null }) },
  'a Service loses its node ports': { first: service({ type: 'NodePort' }), second: service({}) },
  'a Service becomes headless': { first: service({}), second: service({ clusterIP: 'None' }) },
  'a Service keeps an empty address': {
    first: service({ clusterIP: '' }),
    second: service({ clusterIP: '', sessionAffinity: 'ClientIP' }),
  },
  'a budget changes its bound': { first: budget({ minAvailable: 1 }), second: budget({ maxUnavailable: 1 }) },
  "a Job's image changes": { first: job({}), second: job({ image: 'app:2' }) },
  "a Job's container gains an empty context": { first: job({}), second: job({ securityContext: {} }) },
  'a claim gains an empty class': { first: claiming({}), second: claiming({ storageClassName: '' }) },
  'a claim has a null class': {
    first: claiming({ storageClassName: null }),
    second: claiming({ storageClassName: null }),
  },
};
