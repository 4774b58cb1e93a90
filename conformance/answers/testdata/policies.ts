import type { Script } from '../../store/admission/testing.ts';
import { create, namespace, patch, pod, remove } from './requests.ts';

const apiVersion = 'admissionregistration.k8s.io/v1';
const rule = (resources, more = {}) => ({
  apiGroups: [''],
  apiVersions: ['v1'],
  operations: ['CREATE', 'UPDATE'],
  resources: [resources],
  ...more,
});
const policy = (name, rules, spec) => ({
  apiVersion,
  kind: 'ValidatingAdmissionPolicy',
  metadata: { name },
  spec: { matchConstraints: { resourceRules: [rules] }, ...spec },
});
/** Each for the namespace of its name. */
const binding = (name, spec = {}) => ({
  apiVersion,
  kind: 'ValidatingAdmissionPolicyBinding',
  metadata: { name },
  spec: {
    policyName: name,
    validationActions: ['Deny'],
    matchResources: { namespaceSelector: { matchLabels: { policy: name } } },
    ...spec,
  },
});
const inForce = (name, rules, spec, bound = {}): Script => [
  [create(namespace(name, { policy: name })), 201],
  [create(policy(name, rules, spec)), 201],
  [create(binding(name, bound)), 201],
];
const checks = (...expressions) => ({ validations: expressions.map((expression) => ({ expression })) });
const map = (namespace, name, data?, labels?) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace, labels },
  data,
});
const limited = (cpu) => ({ resources: { limits: { cpu } } });
const kept = map('keep', 'kept', { mode: 'a' });

export const policies: Script = [
  [create(policy('bad', rule('pods'), {})), 422],
  [create(binding('bad', { validationActions: ['Deny', 'Warn'] })), 422],

  ...inForce('images', rule('pods'), {
    matchConditions: [{ name: 'not-exempt', expression: '!has(object.spec.hostname)' }],
    variables: [
      { name: 'images', expression: 'object.spec.containers.map(c, c.image)' },
      { name: 'loose', expression: "variables.images.filter(image, image.endsWith(':latest'))" },
      { name: 'unread', expression: 'object.spec.nodeName' },
    ],
    validations: [
      {
        expression: 'size(variables.loose) == 0',
        messageExpression: "variables.loose[0] + ' in ' + namespaceObject.metadata.name",
        reason: 'Forbidden',
      },
      { expression: 'object.spec.containers.all(c, !has(c.resources.claims))' },
    ],
  }),
  [create(pod('images')), 201],
  [
    create(pod('images', { image: 'app:latest' })),
    403,
    "ValidatingAdmissionPolicy 'images' with binding 'images' denied request: app:latest in images",
  ],
  [create(pod('images', { image: 'app:latest' }, { hostname: 'a' })), 201],
  [create(pod('default', { image: 'app:latest' })), 201],

  ...inForce(
    'limits',
    rule('pods'),
    {
      paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
      ...checks(
        'object.spec.containers.all(c, quantity(c.resources.limits.cpu).isLessThan(quantity(params.data.cpu)))',
      ),
    },
    { paramRef: { name: 'most', parameterNotFoundAction: 'Deny' } },
  ),
  [create(pod('limits', limited('1'))), 422, 'no params found'],
  [create(map('limits', 'most', { cpu: '2' })), 201],
  [create(pod('limits', limited('1'))), 201],
  [create(pod('limits', limited('3'))), 422, 'failed expression: object.spec'],
  [create(pod('limits')), 422, 'resulted in error: no such key: limits'],

  ...inForce('lenient', rule('configmaps'), { failurePolicy: 'Ignore', ...checks("object.data.mode == 'a'") }),
  [create(map('lenient', 'a')), 201],
  [create(map('lenient', 'b', { mode: 'b' })), 422],
  ...inForce('warning', rule('configmaps'), checks('false'), { validationActions: ['Warn'] }),
  [create(map('warning', 'a')), 201],

  ...inForce(
    'keep',
    rule('configmaps', { operations: ['*'], resourceNames: ['kept'] }),
    checks("request.operation != 'DELETE'", 'oldObject == null || object.data == oldObject.data'),
  ),
  [create(kept), 201],
  [patch(kept, { metadata: { labels: { a: 'b' } } }), 200],
  [patch(kept, { data: { mode: 'b' } }), 422],
  [remove(kept), 422],
  [create(map('keep', 'other')), 201],
  [remove(map('keep', 'other')), 200],
];
