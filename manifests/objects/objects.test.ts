import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { withDefaults } from '../../model/kinds/defaults/index.ts';
import { node, pod, workload } from '../../model/testing.ts';
import { load, ofKind, refusal, said, WEB } from '../testing.ts';

const annotated = (annotations) => workload('Deployment', 'web', {}, { annotations });

describe('what the API server would refuse', () => {
  it.each([
    ['replicas: 2', 'replicas: -1', /:6: Deployment web: spec\.replicas: must be a whole number, 0 or more/],
    ['      labels: {app: web}', '      labels: {app: api}', /:11: .*selector does not match/],
    ['      labels: {app: web}', '      labels: {app: web, v: 1.0}', /:11: .*labels\.v: expected a string.*quotes/],
    ['250m', '512MB', /:17: .*containers\[0\]\.resources\.requests\.cpu: expected a quantity/],
    ['containers:', 'continers:', /:12: .*continers is not a field; did you mean containers\?/],
    ['kind: Deployment', 'kind: Deploymnet', /:2: .*did you mean Deployment\?/],
    ['apps/v1', 'v1', /:1: v1 has no kind Deployment; use apps\/v1/],
    ['name: web', 'name: Web', /:4: .*metadata\.name: "Web" must hold only lower-case/],
  ])('%s as %s', (from, to, cause) => expect(refusal(WEB.replace(from, to))).toMatch(cause));

  it('is refused in a later file too, as is a change to an immutable field', () => {
    const later = (text, first = []) => ({ steps: [...first, { then: { text, name: 'v2.yaml' } }] });
    expect(refusal(WEB, later(WEB.replace('replicas: 2', 'replicas: two')))).toMatch(/^v2\.yaml:6: /);
    const moved = WEB.replaceAll('app: web', 'app: new');
    expect(refusal(WEB, later(moved))).toMatch(/^v2\.yaml:7: .*selector: field is immutable/);
    expect(load(WEB, later(moved, [{ do: 'delete deploy/web' }])).scenario.operations).toHaveLength(2);
  });
});

it('warns of a misspelt field, and drops it', () => {
  const loaded = load(WEB.replace('replicas', 'replcias'));
  expect(said(loaded, 'warning')).toEqual([
    '6: Deployment web: unknown field spec.replcias is ignored; did you mean replicas?',
  ]);
  expect(Object.keys(ofKind(loaded, 'Deployment')[0].spec)).toEqual(['selector', 'template']);
});

it('takes the later of two definitions, and says so', () => {
  const loaded = load(`${WEB}---\n${WEB.replace('replicas: 2', 'replicas: 4')}`);
  expect(ofKind(loaded, 'Deployment').map(({ spec }) => spec.replicas)).toEqual([4]);
  expect(said(loaded, 'warning')).toEqual([expect.stringMatching(/^19: .*earlier definition at in\.yaml:1/)]);
});

it('leaves out Helm test hooks, and no other hook', () => {
  const hook = (name, value) => pod(name, { annotations: { 'helm.sh/hook': value } });
  const loaded = load([hook('a', 'test'), hook('b', 'test-success'), hook('c', 'pre-install')]);
  expect(ofKind(loaded, 'Pod').map(({ metadata }) => metadata.name)).toEqual(['c']);
});

it('gives a namespace only to what can have one', () => {
  const custom = (kind) => ({ apiVersion: 'example.com/v1', kind, metadata: { name: 'a' } });
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
  const spec = { group: 'example.com', scope: 'Cluster', names: { kind: 'Planet', plural: 'planets' }, versions };
  const metadata = { name: 'planets.example.com' };
  const definition = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', metadata, spec };
  const loaded = load([custom('Planet'), custom('Moon'), definition, pod('p')], { namespace: 'shop' });
  const namespaces = ['Planet', 'Moon', 'Pod'].map((kind) => ofKind(loaded, kind)[0].metadata.namespace);
  expect(namespaces).toEqual([undefined, 'shop', 'default']);
});

describe('a removed version keeps its defaults', () => {
  const old = (apiVersion, kind) => {
    const loaded = load([{ ...workload(kind, 'web', { selector: undefined }), apiVersion }]);
    expect(said(loaded, 'note')).toEqual([expect.stringContaining(`${apiVersion} is removed`)]);
    return withDefaults(kind, ofKind(loaded, kind)[0]);
  };
  it('of Deployments', () => {
    expect(old('extensions/v1beta1', 'Deployment')).toMatchObject({
      apiVersion: 'apps/v1',
      metadata: { labels: { app: 'web' } },
      spec: {
        selector: { matchLabels: { app: 'web' } },
        strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 1 } },
      },
    });
    expect(old('apps/v1beta1', 'Deployment').spec).toMatchObject({
      revisionHistoryLimit: 2,
      progressDeadlineSeconds: 600,
    });
  });
  it('of DaemonSets and StatefulSets', () => {
    expect(old('extensions/v1beta1', 'DaemonSet').spec.updateStrategy).toEqual({ type: 'OnDelete' });
    expect(old('apps/v1beta1', 'StatefulSet').spec.updateStrategy).toEqual({ type: 'OnDelete' });
  });
  it('of a budget, whose empty selector chose nothing', () => {
    const budget = {
      apiVersion: 'policy/v1beta1',
      kind: 'PodDisruptionBudget',
      metadata: { name: 'b' },
      spec: { selector: {} },
    };
    expect(ofKind(load([budget]), budget.kind)[0].spec).toEqual({});
  });
});

describe("a Secret's data", () => {
  const secret = `apiVersion: v1
kind: Secret
metadata:
  name: s
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: hunter22
    kapp.k14s.io/original: hunter22
data: {a: hunter22}
stringdata: {b: hunter22}
`;
  it('never reaches the scenario', () => {
    const wrapped = { apiVersion: 'example.com/v1', kind: 'Bundle', metadata: { name: 'b' }, spec: [parse(secret)] };
    const loaded = load([{ text: secret }, { objects: [wrapped] }], { steps: [{ then: { text: secret } }] });
    expect(ofKind(loaded, 'Secret')).toHaveLength(1);
    expect(JSON.stringify(loaded)).not.toContain('hunter');
  });
  it.each(['*hunter22', '"\\hunter22"', '|hunter22', 'hunter22!', '[hunter22]', 'hunter22: hunter22', '"a" hunter22'])(
    'nor the refusal of %s',
    (value) => expect(refusal(secret.replace('{a: hunter22}', `\n  a: ${value}`))).toMatch(/^in\.yaml:9: (?!.*hunter)/),
  );
});

describe('a dump', () => {
  const owner = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'web', uid: 'rs-1', controller: true };
  const metadata = { name: 'web-a', uid: 'pod-1', ownerReferences: [owner], managedFields: [{ manager: 'kubectl' }] };
  const status = { phase: 'Running', startTime: '2030-05-06T07:08:09Z' };
  const dumped = { ...pod('web-a', { nodeName: 'worker' }), metadata, status };

  it('keeps status and owners, and starts no earlier than its times', () => {
    const loaded = load([dumped]);
    expect(ofKind(loaded, 'Pod')[0]).toMatchObject({ metadata: { ownerReferences: [owner] }, status });
    expect(ofKind(loaded, 'Pod')[0].metadata.managedFields).toBeUndefined();
    expect(loaded.scenario).toMatchObject({ start: Date.parse(status.startTime), assumedOwners: ['rs-1'] });
    expect(ofKind(loaded, 'Node').map((each) => each.metadata.name)).toContain('worker');
  });
  it('does not assume an owner that was replaced, or that is yet to be made', () => {
    const set = workload('ReplicaSet', 'web');
    expect(load([dumped, { ...set, metadata: { name: 'web', uid: 'rs-2' } }]).scenario.assumedOwners).toEqual([]);
    expect(ofKind(load([dumped, set]), 'Pod')[0].metadata.ownerReferences).toEqual([]);
  });
  it('is a plain manifest without a uid, or when applied later', () => {
    expect(ofKind(load([{ ...dumped, metadata: { name: 'a' } }]), 'Pod')[0].status).toBeUndefined();
    const [applied] = load(WEB, { steps: [{ then: { objects: [dumped] } }] }).scenario.operations[0].objects;
    expect([applied.metadata.uid, applied.status]).toEqual([undefined, undefined]);
  });
});

describe('what is only referred to', () => {
  const volumes = [{ name: 'v', persistentVolumeClaim: { claimName: 'data' } }];
  const user = pod('p', { priorityClassName: 'high', serviceAccountName: 'robot', nodeName: 'gone', volumes });
  const input = [node('a'), { ...user, metadata: { name: 'p', namespace: 'shop' } }];
  it('is assumed, with a notice', () => {
    const loaded = load(input);
    const assumed = loaded.scenario.objects.filter(({ metadata }) => metadata.annotations?.['kubeweave/assumed']);
    expect(assumed.map(({ metadata }) => metadata.name)).toEqual(['shop', 'high', 'robot', 'data', 'gone']);
    expect(said(loaded, 'assumption')).toHaveLength(5);
  });
  it('unless assume-missing is off', () => {
    const loaded = load(input, { set: { 'assume-missing': 'false' } });
    expect(loaded.scenario.objects).toHaveLength(2);
    expect(said(loaded, 'warning')).toHaveLength(5);
  });
});

it('checks the values and places of annotations', () => {
  expect(refusal([annotated({ 'kubeweave/run': 'succede' })])).toContain('did you mean succeed?');
  expect(refusal([annotated({ 'kubeweave/usage': 'memory=lots' })])).toContain('expected a quantity');
  expect(refusal([annotated({ 'kubeweave/accept': 'replicas-converg' })])).toContain('did you mean replicas-converge?');
  expect(
    said(
      load([annotated({ 'kubeweave/run': 'crash', 'kubeweave/min-available': '2', 'kubeweave/usag': '' })]),
      'warning',
    ),
  ).toEqual([
    expect.stringContaining('min-available: has no effect here'),
    expect.stringContaining('did you mean kubeweave/usage?'),
  ]);
});

it('lists what is not modelled, and whether it matters', () => {
  const containers = [{ name: 'main', image: 'a', readinessProbe: { tcpSocket: { port: 80 } } }];
  const other = (apiVersion, kind) => ({ apiVersion, kind, metadata: { name: 'x' } });
  const { unmodelled } = load([
    pod('a', { containers, schedulerName: 'volcano' }),
    pod('b', { schedulerName: 'default-scheduler', serviceAccountName: 'assumed' }),
    { ...other('v1', 'Service'), spec: { ports: [{ port: 80 }] } },
    other('flagger.app/v1beta1', 'Canary'),
  ]);
  expect(unmodelled.map((each) => Object.values(each))).toEqual([
    ['Pod/default/a', 'spec.schedulerName', true],
    ['Canary.flagger.app/default/x', null, true],
  ]);
});

it('lists gates, which nothing in the model lifts, and no Job field that is modelled', () => {
  const indexed = { completionMode: 'Indexed', completions: 2, backoffLimitPerIndex: 1, maxFailedIndexes: 1 };
  const successPolicy = { rules: [{ succeededCount: 1 }] };
  const template = { spec: pod('job', { restartPolicy: 'Never' }).spec };
  const { unmodelled } = load([
    pod('a', { readinessGates: [{ conditionType: 'example.com/a' }], schedulingGates: [{ name: 'example.com/b' }] }),
    { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'job' }, spec: { ...indexed, successPolicy, template } },
  ]);
  expect(unmodelled.map(({ field }) => field)).toEqual(['spec.readinessGates', 'spec.schedulingGates']);
});
