import type { Script } from '../../store/admission/testing.ts';
import { create, namespace, patch, pod } from './requests.ts';

const level = (enforce, version?) => ({
  'pod-security.kubernetes.io/enforce': enforce,
  ...(version && { 'pod-security.kubernetes.io/enforce-version': version }),
});
const context = (securityContext) => ({ securityContext });
const HARDENED = {
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  runAsNonRoot: true,
  seccompProfile: { type: 'RuntimeDefault' },
};
const baseline = (container, spec?) => create(pod('baseline', container, spec));
const restricted = (changes, spec?) => create(pod('restricted', context({ ...HARDENED, ...changes }), spec));
const sysctl = (name) => context({ sysctls: [{ name, value: '1' }] });
const early = pod('late', context({ privileged: true }));

export const podSecurity: Script = [
  [create(namespace('bad', level('strict'))), 422],
  [create(namespace('bad', level('baseline', '1.30'))), 422],
  [create(namespace('baseline', level('baseline'))), 201],
  [baseline({}), 201],
  [
    baseline(context({ privileged: true })),
    403,
    'violates PodSecurity "baseline:latest": privileged (container "main" must not set securityContext.privileged=true)',
  ],
  [baseline(context({ capabilities: { add: ['CHOWN'] } })), 201],
  [baseline(context({ capabilities: { add: ['NET_ADMIN'] } })), 403, 'must not include "NET_ADMIN"'],
  [baseline({}, { hostNetwork: true, hostPID: true }), 403, 'host namespaces (hostNetwork=true, hostPID=true)'],
  [baseline({ ports: [{ containerPort: 80, hostPort: 80 }] }), 403, 'hostPort'],
  [
    baseline({}, { volumes: [{ name: 'logs', hostPath: { path: '/var/log' } }] }),
    403,
    'hostPath volumes (volume "logs")',
  ],
  [baseline({ livenessProbe: { tcpSocket: { host: 'db', port: 80 } } }), 403, 'probe or lifecycle host'],
  [baseline({}, context({ seccompProfile: { type: 'Unconfined' } })), 403, 'seccompProfile (pod must not'],
  [baseline({}, context({ appArmorProfile: { type: 'Unconfined' } })), 403, 'forbidden AppArmor profile'],
  [baseline(context({ seLinuxOptions: { type: 'spc_t' } })), 403, 'seLinuxOptions'],
  [baseline({}, sysctl('net.ipv4.tcp_fin_timeout')), 201],
  [baseline({}, sysctl('net.core.somaxconn')), 403, 'forbidden sysctls (net.core.somaxconn)'],
  [create(namespace('pinned', level('baseline', 'v1.28'))), 201],
  [create(pod('pinned', {}, sysctl('net.ipv4.tcp_fin_timeout'))), 403, '"baseline:v1.28"'],

  [create(namespace('restricted', level('restricted'))), 201],
  [restricted({}), 201],
  [restricted({ runAsNonRoot: undefined }, context({ runAsNonRoot: true })), 201],
  [restricted({ runAsNonRoot: undefined }), 403, 'pod or container "main" must set securityContext.runAsNonRoot=true'],
  [restricted({ runAsUser: 0 }), 403, 'runAsUser=0'],
  [restricted({ runAsUser: 0 }, { hostUsers: false }), 403, 'runAsUser=0'],
  [restricted({ seccompProfile: undefined }), 403, 'seccompProfile'],
  [restricted({ capabilities: { drop: ['all'] } }), 403, 'unrestricted capabilities'],
  [
    restricted({}, { initContainers: [{ name: 'first', image: 'app:1' }] }),
    403,
    'allowPrivilegeEscalation != false (container "first"',
  ],
  [restricted({}, { volumes: [{ name: 'share', nfs: { server: 'nas', path: '/' } }] }), 403, 'restricted volume types'],
  [create(pod('restricted', context({ runAsNonRoot: true }), { os: { name: 'windows' } })), 201],

  [create(namespace('late')), 201],
  [create(early), 201],
  [patch(namespace('late'), { metadata: { labels: level('baseline') } }), 200],
  [patch(early, { metadata: { labels: { team: 'a' } } }), 200],
  [patch(early, { spec: { containers: [{ name: 'main', image: 'app:2' }] } }, undefined, 'strategic'), 403],
];

const runtimeClass = (name, fields) => ({
  apiVersion: 'node.k8s.io/v1',
  kind: 'RuntimeClass',
  metadata: { name },
  ...fields,
});
const TOLERATION = { key: 'sandbox', operator: 'Exists' };
const sandbox = runtimeClass('sandbox', {
  handler: 'runsc',
  overhead: { podFixed: { cpu: '0.25' } },
  scheduling: { nodeSelector: { sandbox: 'on' }, tolerations: [TOLERATION] },
});
const sandboxed = (spec) => create(pod('default', {}, { runtimeClassName: 'sandbox', ...spec }));

export const runtimeClasses: Script = [
  [sandboxed({}), 403, 'RuntimeClass "sandbox" not found'],
  [create(runtimeClass('bad', {})), 422],
  [create(sandbox), 201],
  [patch(sandbox, { handler: 'kata' }), 422],
  [
    sandboxed({ nodeSelector: { disk: 'ssd' }, tolerations: [{ key: 'sandbox', value: 'on', effect: 'NoSchedule' }] }),
    201,
    {
      spec: {
        overhead: { cpu: '250m' },
        nodeSelector: { disk: 'ssd', sandbox: 'on' },
        tolerations: [{}, {}, TOLERATION],
      },
    },
  ],
  [
    sandboxed({ nodeSelector: { sandbox: 'off' } }),
    403,
    'conflict: runtimeClass.scheduling.nodeSelector[sandbox] = on',
  ],
  [sandboxed({ overhead: { cpu: '250m' } }), 201],
  [sandboxed({ overhead: { cpu: '1' } }), 403, "doesn't match"],
  [create(pod('default', {}, { overhead: { cpu: '1' } })), 403, 'without corresponding RuntimeClass'],
];

const sized = (requests, limits?) => ({ resources: { requests, limits } });
const burstable = pod('sized', sized({ cpu: '1', memory: '1Gi' }, { memory: '2Gi' }), {
  initContainers: [
    { name: 'first', image: 'app:1', ...sized({ cpu: '1' }) },
    { name: 'side', image: 'app:1', restartPolicy: 'Always', ...sized({ cpu: '1' }) },
  ],
});
const guaranteed = pod('sized', sized(undefined, { cpu: '1', memory: '1Gi' }));
const resize = (target, container, list = 'containers') =>
  patch(target, { spec: { [list]: [{ name: 'main', ...container }] } }, 'resize', 'strategic');
const inSized = (kind, spec) => ({ apiVersion: 'v1', kind, metadata: { name: 'most', namespace: 'sized' }, spec });
const QUOTA = { hard: { 'requests.cpu': '6' } };

export const resizes: Script = [
  [create(namespace('sized')), 201],
  [create(burstable), 201],
  [create(guaranteed), 201],
  [patch(burstable, { spec: { containers: [{ name: 'main', ...sized({ cpu: '2' }) }] } }, undefined, 'strategic'), 422],
  [
    resize(burstable, { image: 'app:2', ...sized({ cpu: '2' }, { memory: '1Gi' }) }),
    200,
    {
      metadata: { generation: 2 },
      spec: { containers: [{ image: 'app:1', ...sized({ cpu: '2' }, { memory: '1Gi' }) }] },
    },
  ],
  [resize(burstable, { name: 'side', ...sized({ cpu: '2' }) }, 'initContainers'), 200],
  [resize(burstable, { name: 'first', ...sized({ cpu: '2' }) }, 'initContainers'), 422, 'non-sidecar'],
  [resize(burstable, sized({ memory: '3Gi' })), 422],
  [resize(burstable, sized({ cpu: null })), 422, 'cannot be removed'],
  [resize(burstable, sized({ 'ephemeral-storage': '1Gi' })), 422, 'only cpu and memory'],
  [resize(burstable, { name: 'other', image: 'app:1' }), 422],
  [resize(guaranteed, sized({ cpu: '500m' })), 422, 'QOS'],
  [resize(guaranteed, sized({ cpu: '2' }, { cpu: '2' })), 200],
  [create(inSized('ResourceQuota', QUOTA)), 201],
  [patch(inSized('ResourceQuota', {}), { status: { ...QUOTA, used: { 'requests.cpu': '6' } } }, 'status'), 200],
  [resize(guaranteed, sized({ cpu: '3' }, { cpu: '3' })), 403, 'exceeded quota: most, requested: requests.cpu=1'],
  [create(inSized('LimitRange', { limits: [{ type: 'Container', min: { cpu: '1' } }] })), 201],
  [resize(guaranteed, sized({ cpu: '500m' }, { cpu: '500m' })), 403, 'minimum cpu usage'],
];
