// Requests that meet the admission plugins of a namespace, each with the answer of a real API server.
import { expect } from 'vitest';

const namespace = 'team';
const object = (kind, name, body = {}) => ({ apiVersion: 'v1', kind, metadata: { name, namespace }, ...body });
const create = (made) => ({ verb: 'create', kind: made.kind, object: made });
const keyOf = (kind, name) => ({ kind, key: kind === 'Namespace' ? name : `${namespace}/${name}` });
const get = (kind, name) => ({ verb: 'get', ...keyOf(kind, name) });
const remove = (kind, name) => ({ verb: 'delete', ...keyOf(kind, name) });
const patch = (kind, name, body, subresource?) => ({
  verb: 'patch',
  ...keyOf(kind, name),
  patchType: 'merge',
  patch: body,
  subresource,
});
const pod = (name, resources = {}, more = {}) =>
  create(
    object('Pod', name, {
      spec: { containers: [{ name: 'main', image: 'app:1', resources }], serviceAccountName: 'robot', ...more },
    }),
  );
const claim = (name, storage) =>
  create(
    object('PersistentVolumeClaim', name, {
      spec: { accessModes: ['ReadWriteOnce'], storageClassName: 'fast', resources: { requests: { storage } } },
    }),
  );
const service = (name, type) => create(object('Service', name, { spec: { type, ports: [{ port: 80 }] } }));
const range = (name, ...limits) => create(object('LimitRange', name, { spec: { limits } }));
const quota = (name, spec) => create(object('ResourceQuota', name, { spec }));
const counted = (name, hard) =>
  patch(
    'ResourceQuota',
    name,
    { status: { hard, used: Object.fromEntries(Object.keys(hard).map((key) => [key, '0'])) } },
    'status',
  );
const team = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } };
const cpu = (request, limit) => ({ requests: { cpu: request }, limits: { cpu: limit } });

const FAST = 'fast.storageclass.storage.k8s.io/requests.storage';
const HARD = { 'limits.cpu': '2', 'requests.memory': '1Gi', [FAST]: '3Gi', 'services.nodeports': '1', configmaps: '1' };
const URGENT = { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['system-node-critical'] }] };
const MEMORY = { limits: { cpu: '1', memory: '512Mi' } };

/** A request, its status code, and a part of the object or message in the reply. */
export type Script = [request: object, code: number, part?: object | string][];

const script: Script = [
  [create(object('ConfigMap', 'early')), 404, 'namespaces "team" not found'],
  [
    create(team),
    201,
    {
      metadata: { labels: { 'kubernetes.io/metadata.name': namespace } },
      spec: { finalizers: ['kubernetes'] },
      status: { phase: 'Active' },
    },
  ],
  [remove('Namespace', 'default'), 403, 'this namespace may not be deleted'],
  [pod('a'), 403, 'serviceaccount "robot" not found'],
  [create(object('ServiceAccount', 'robot')), 201],

  [quota('bad', { hard: { deployments: '1' } }), 422],
  [quota('bad', { hard: { cpu: '1' }, scopes: ['BestEffort'] }), 422],
  [quota('bad', { hard: { pods: '1' }, scopes: ['Terminating', 'NotTerminating'] }), 422],
  [quota('all', { hard: HARD }), 201],
  [patch('ResourceQuota', 'all', { spec: { scopes: ['Terminating'] } }), 422],
  [patch('ResourceQuota', 'all', { status: { hard: HARD } }, 'status'), 200],
  [pod('a', MEMORY), 403, 'status unknown for quota: all'],
  [counted('all', HARD), 200],
  [pod('a'), 403, 'failed quota: all: must specify limits.cpu for: main; requests.memory for: main'],
  [pod('a', MEMORY), 201],
  // A create that fails after admission stays charged.
  [pod('a', MEMORY), 409],
  [
    pod('b', MEMORY),
    403,
    'exceeded quota: all, requested: limits.cpu=1,requests.memory=512Mi, used: limits.cpu=2,requests.memory=1Gi',
  ],
  [claim('a', '2Gi'), 201],
  [claim('b', '2Gi'), 403, `requested: ${FAST}=2Gi`],
  [service('a', 'NodePort'), 201],
  [service('b', 'ClusterIP'), 201],
  [patch('Service', 'b', { spec: { type: 'NodePort' } }), 403, 'services.nodeports=1'],
  [create(object('ConfigMap', 'a')), 201],
  [create(object('ConfigMap', 'b')), 403],
  [get('ResourceQuota', 'all'), 200, { status: { used: { ...HARD, [FAST]: '2Gi' } } }],
  [remove('ResourceQuota', 'all'), 200],
  [quota('urgent', { hard: { pods: '0' }, scopeSelector: URGENT }), 201],
  [counted('urgent', { pods: '0' }), 200],
  [pod('b', {}, { priorityClassName: 'system-node-critical' }), 403, 'exceeded quota: urgent'],
  [pod('b'), 201],

  [range('bad', { type: 'Container', min: { cpu: '2' }, max: { cpu: '1' } }), 422],
  [range('bad', { type: 'Pod', default: { cpu: '1' } }), 422],
  [
    range(
      'bounds',
      { type: 'Container', min: { cpu: '100m', memory: '1Mi' }, max: { cpu: '1' }, maxLimitRequestRatio: { cpu: '2' } },
      { type: 'Pod', max: { cpu: '1500m' } },
      { type: 'PersistentVolumeClaim', max: { storage: '1Gi' } },
    ),
    201,
    { spec: { limits: [{ default: { cpu: '1' }, defaultRequest: { cpu: '1', memory: '1Mi' } }, {}, {}] } },
  ],
  [
    pod('c'),
    201,
    { spec: { containers: [{ resources: { requests: { cpu: '1', memory: '1Mi' }, limits: { cpu: '1' } } }] } },
  ],
  [pod('d', { requests: { cpu: '2' } }), 422],
  [pod('d', cpu('50m', '100m')), 403, 'minimum cpu usage per Container is 100m, but request is 50m'],
  [pod('d', cpu('1', '1200m')), 403, 'maximum cpu usage per Container is 1, but limit is 1200m'],
  [pod('d', cpu('200m', '500m')), 403, 'cpu max limit to request ratio per Container is 2'],
  [
    pod('d', {}, { initContainers: [{ name: 'side', image: 'app:1', restartPolicy: 'Always' }] }),
    403,
    'maximum cpu usage per Pod is 1500m, but limit is 2',
  ],
  [pod('d', {}, { initContainers: [{ name: 'first', image: 'app:1' }] }), 201],
  [claim('c', '2Gi'), 403, 'maximum storage usage per PersistentVolumeClaim is 1Gi, but request is 2Gi'],

  [remove('Namespace', namespace), 200, { status: { phase: 'Terminating' } }],
  [create(object('ConfigMap', 'late')), 403, 'because it is being terminated'],
  [{ verb: 'bind', ...keyOf('Pod', 'b'), node: 'node-1' }, 403, 'because it is being terminated'],
  [{ verb: 'evict', ...keyOf('Pod', 'b') }, 403, 'because it is being terminated'],
  [patch('ConfigMap', 'a', { data: { mode: 'on' } }), 200],
  [patch('Namespace', namespace, { spec: { finalizers: null } }), 200, { spec: { finalizers: ['kubernetes'] } }],
  [remove('Namespace', namespace), 200],
  [{ verb: 'update', ...keyOf('Namespace', namespace), object: { ...team, spec: {} }, subresource: 'finalize' }, 200],
  [get('Namespace', namespace), 404],
];

export async function expectAnswers(script: Script, send) {
  for (const [request, code, part] of script) {
    const reply = await send(request);
    const about = JSON.stringify([request, reply.message]);
    expect.soft(reply.code, about).toBe(code);
    if (typeof part === 'string') expect.soft(reply.message, about).toContain(part);
    else if (part) expect.soft(reply.value, about).toMatchObject(part);
  }
}

/** For a server that has the ServiceAccount plugin on, and no controllers. */
export const expectAdmission = (send) => expectAnswers(script, send);
