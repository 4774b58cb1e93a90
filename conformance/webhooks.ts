// Which requests a webhook that cannot be reached refuses, asked of any API server.
// Its Service never exists, so a real server fails to resolve it and opens no connection.
import { readFileSync, writeFileSync } from 'node:fs';
import type { Reply, Request } from '../model/apiserver/requests.ts';
import type { ApiObject } from '../model/objects/meta.ts';
import { MUTATING, VALIDATING, type Webhook, type WebhookRule } from '../model/objects/webhook.ts';

type Send = (request: Request) => Reply | Promise<Reply>;

export const ABSENT_SERVICE = { namespace: 'default', name: 'absent' };
const NAMESPACE = 'guarded';
const FILE = new URL('recordings/webhooks.json', import.meta.url);

const rules = (operations: string, resources: string, more?: WebhookRule): WebhookRule[] => [
  { apiGroups: ['*'], apiVersions: ['*'], operations: operations.split(' '), resources: resources.split(' '), ...more },
];
const PODS = rules('*', 'pods/*');
const named = (operator: 'In' | 'NotIn'): Webhook['namespaceSelector'] => ({
  matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator, values: [NAMESPACE] }],
});

const CASES: Readonly<Record<string, Partial<Webhook>>> = {
  'pod creates': { rules: rules('CREATE', 'pods') },
  'pod creates, ignored': { rules: rules('CREATE', 'pods'), failurePolicy: 'Ignore' },
  'updates of every resource': { rules: rules('UPDATE', '*', { scope: 'Namespaced' }) },
  deletes: { rules: rules('DELETE', 'pods replicasets') },
  'pods and their subresources': { rules: PODS },
  'named subresources': { rules: rules('*', 'pods/eviction */scale') },
  'another group': { rules: rules('*', 'pods replicasets', { apiGroups: ['apps'] }) },
  'another version': { rules: rules('*', 'replicasets', { apiVersions: ['v1beta1'] }) },
  'cluster scope': { rules: rules('*', 'pods nodes', { scope: 'Cluster' }) },
  'this namespace': { rules: rules('*', 'pods nodes'), namespaceSelector: named('In') },
  'other namespaces': { rules: rules('*', 'pods nodes'), namespaceSelector: named('NotIn') },
  'a label of the namespace': { rules: rules('CREATE', 'pods'), namespaceSelector: { matchLabels: { team: 'a' } } },
  'a label of the object': { rules: PODS, objectSelector: { matchLabels: { stage: 'old' } } },
  'a label that the object gains': { rules: PODS, objectSelector: { matchLabels: { stage: 'new' } } },
  'a label that the object lacks': {
    rules: PODS,
    objectSelector: { matchExpressions: [{ key: 'stage', operator: 'DoesNotExist' }] },
  },
};

const create = (object: ApiObject): Request => ({ verb: 'create', kind: object.kind, object });

/** What must exist first, and then the requests by name. */
function requestsFor(id: string): readonly [Request[], Record<string, Request>] {
  const labels = { stage: 'old' };
  const spec = { containers: [{ name: 'main', image: 'none' }], automountServiceAccountToken: false };
  const metadata = (name: string): ApiObject['metadata'] => ({ name: `${name}-${id}`, namespace: NAMESPACE, labels });
  const pod = (name: string): ApiObject => ({ apiVersion: 'v1', kind: 'Pod', metadata: metadata(name), spec });
  const template = { metadata: { labels }, spec };
  const set = {
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    metadata: metadata('set'),
    spec: { selector: { matchLabels: labels }, template },
  };
  const key = (name: string): string => `${NAMESPACE}/${name}-${id}`;
  const patch = (kind: string, name: string, body: object, subresource?: 'status' | 'scale'): Request => ({
    verb: 'patch',
    kind,
    key: key(name),
    patchType: 'merge',
    patch: body,
    subresource,
  });
  return [
    [pod('kept'), pod('evicted'), pod('deleted'), set].map(create),
    {
      create: create(pod('new')),
      status: patch('Pod', 'kept', { status: { message: 'seen' } }, 'status'),
      bind: { verb: 'bind', kind: 'Pod', key: key('kept'), node: 'somewhere' },
      relabel: patch('Pod', 'kept', { metadata: { labels: { stage: 'new' } } }),
      evict: { verb: 'evict', kind: 'Pod', key: key('evicted') },
      delete: { verb: 'delete', kind: 'Pod', key: key('deleted') },
      scale: patch('ReplicaSet', 'set', { spec: { replicas: 0 } }, 'scale'),
      'delete-set': { verb: 'delete', kind: 'ReplicaSet', key: key('set') },
      node: create({ apiVersion: 'v1', kind: 'Node', metadata: { name: `node-${id}` } }),
    },
  ];
}

/** By case: the requests that are refused, each with its code. `settle` waits until a new configuration is in force. */
export async function refusals(send: Send, settle: () => unknown = () => {}): Promise<Record<string, string>> {
  const must = async (request: Request): Promise<void> => {
    const reply = await send(request);
    if (!reply.ok) throw new Error(reply.message);
  };
  await must(create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE, labels: { team: 'a' } } }));
  await send(create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace: NAMESPACE } }));
  const cases = [MUTATING, VALIDATING].flatMap((kind) =>
    Object.entries(CASES).map(([name, fields]) => ({ kind, name, fields })),
  );
  for (const index of cases.keys()) for (const request of requestsFor(String(index))[0]) await must(request);
  const results: Record<string, string> = {};
  for (const [index, { kind, name, fields }] of cases.entries()) {
    const common = { name: 'down.example.com', admissionReviewVersions: ['v1'], sideEffects: 'None' };
    const webhooks = [{ ...common, clientConfig: { service: ABSENT_SERVICE }, ...fields }];
    const configuration = { apiVersion: 'admissionregistration.k8s.io/v1', kind, metadata: { name: 'down' }, webhooks };
    await must(create(configuration));
    await settle();
    const refused: string[] = [];
    for (const [verb, request] of Object.entries(requestsFor(String(index))[1])) {
      const reply = await send(request);
      if (!reply.ok) refused.push(`${verb} ${reply.code} ${reply.reason}`);
    }
    results[`${kind.replace('WebhookConfiguration', '')}: ${name}`] = refused.join(', ');
    await must({ verb: 'delete', kind, key: 'down' });
  }
  return results;
}

export const readRefusals = (): unknown => JSON.parse(readFileSync(FILE, 'utf8'));
export const writeRefusals = (results: object): void =>
  writeFileSync(FILE, `${JSON.stringify(results, undefined, 2)}\n`);
