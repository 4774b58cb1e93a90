// Generates the scripts that the model and a real API server are both asked.
import * as fc from 'fast-check';
import type { Json } from '../../model/objects/edit.ts';
import type { DeleteOptions, Filter, Subresource } from '../../model/apiserver/requests.ts';
import { SCALABLE } from '../../model/objects/apps.ts';
import { GADGET, SPROCKET, WIDGET } from './definitions.ts';
import { editOf, hasStatus } from './edits.ts';
import { KINDS, kindInfo, NAMESPACE } from './objects.ts';
import { NOT_FOLLOWED } from './older-releases.ts';
import { GENERATED, type Script, type ScriptedRequest } from './script.ts';

const rarely = <T>(arbitrary: fc.Arbitrary<T>): fc.Arbitrary<T | undefined> =>
  fc.oneof({ weight: 5, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });

const name = fc.constantFrom('a', 'a', 'a', 'a', 'b', 'b', GENERATED);
const uid = fc.constantFrom('$uid', 'another-uid');
const resourceVersion = fc.constantFrom('$version', '$oldVersion');
const preconditions = fc.oneof(fc.record({ uid }), fc.record({ resourceVersion }));

// Grace periods are far apart, so that the real clock's seconds decide nothing.
const options: fc.Arbitrary<DeleteOptions> = fc.record({
  gracePeriodSeconds: fc.constantFrom(undefined, undefined, 0, 1000, 3000, -1),
  propagationPolicy: fc.constantFrom(undefined, undefined, undefined, 'Background', 'Foreground', 'Orphan'),
  preconditions: rarely(preconditions),
});

const jsonOperation = fc.constantFrom<Json>(
  { op: 'add', path: '/metadata/labels/tier', value: 'front' },
  { op: 'replace', path: '/metadata/labels/app', value: 'db' },
  { op: 'remove', path: '/metadata/labels/app' },
  { op: 'test', path: '/metadata/labels/app', value: 'web' },
  { op: 'test', path: '/metadata/uid', value: '$uid' },
  { op: 'add', path: '/metadata/annotations', value: {} },
  { op: 'add', path: '/metadata/annotations/example.com~1note', value: 'x' },
  { op: 'copy', from: '/metadata/labels', path: '/metadata/annotations' },
  { op: 'move', from: '/metadata/labels/app', path: '/metadata/labels/tier' },
  { op: 'add', path: '/metadata/finalizers', value: ['example.com/a'] },
  { op: 'add', path: '/metadata/finalizers/-', value: 'example.com/b' },
  { op: 'remove', path: '/metadata/finalizers/0' },
  { op: 'remove', path: '/metadata/finalizers/-1' },
  { op: 'replace', path: '/metadata/name', value: 'c' },
);

function directive(kind: string): fc.Arbitrary<Json> {
  const inMetadata = [
    { '$deleteFromPrimitiveList/finalizers': ['example.com/a'] },
    { '$setElementOrder/finalizers': ['example.com/a', 'example.com/b'], finalizers: ['example.com/b'] },
    { labels: { $patch: 'replace', tier: 'back' } },
    { labels: { $patch: 'delete' } },
    { ownerReferences: [{ $patch: 'delete', uid: 'x' }] },
    { ownerReferences: [{ name: 'no-merge-key' }] },
  ].map((metadata) => ({ metadata }));
  const inTemplate = [
    { containers: [{ $patch: 'delete', name: 'side' }] },
    { containers: [{ $patch: 'replace' }, { name: 'only', image: 'app:3' }] },
    {
      '$setElementOrder/containers': [{ name: 'main' }, { name: 'side' }],
      containers: [{ name: 'side', image: 'app:1' }],
    },
  ].map((spec) => ({ spec: { template: { spec } } }));
  const recreate = { spec: { strategy: { $retainKeys: ['type'], type: 'Recreate' } } };
  return fc.constantFrom<Json>(
    ...inMetadata,
    ...(SCALABLE.includes(kind) ? inTemplate : []),
    ...(kind === 'Deployment' ? [recreate] : []),
  );
}

function filterOf(kind: string): fc.Arbitrary<Filter> {
  const fields = kind === 'Pod' ? ['metadata.name', 'spec.nodeName', 'status.phase'] : ['metadata.name'];
  const term = fc.record({
    field: fc.constantFrom(...fields),
    operator: fc.constantFrom('=', '!='),
    value: fc.constantFrom('a', '', 'node-1', 'Pending'),
  });
  const requirement = fc.oneof(
    fc.record({
      key: fc.constant('app'),
      operator: fc.constantFrom('In', 'NotIn'),
      values: fc.constantFrom(['web'], ['db', 'web']),
    }),
    fc.record({ key: fc.constantFrom('app', 'tier'), operator: fc.constantFrom('Exists', 'DoesNotExist') }),
  );
  return fc.record({
    namespace: fc.constant(kindInfo(kind).namespaced ? NAMESPACE : undefined),
    labelSelector: fc.option(fc.record({ matchExpressions: fc.array(requirement, { minLength: 1, maxLength: 2 }) }), {
      nil: undefined,
    }),
    fieldSelector: fc.option(fc.tuple(term), { nil: undefined, freq: 2 }),
  });
}

function step(
  kind: string,
  verb: ScriptedRequest['verb'],
  fields: Record<string, fc.Arbitrary<unknown>>,
): fc.Arbitrary<ScriptedRequest> {
  return fc.record(fields).map((values) => ({ verb, kind, ...values }) as ScriptedRequest);
}

const createOf = (kind: string): fc.Arbitrary<ScriptedRequest> =>
  step(kind, 'create', { name, edits: fc.array(editOf(kind, 'object'), { maxLength: 3 }) });

function writesOf(kind: string, edit: fc.Arbitrary<Json>, to?: Subresource): fc.Arbitrary<ScriptedRequest> {
  const subresource = fc.constant(to);
  const guard = rarely(preconditions);
  const guarded = fc.tuple(edit, guard).map(([patch, given]) => {
    return given ? { ...patch, metadata: { ...(patch.metadata as Json), ...given } } : patch;
  });
  const from = fc.constantFrom('get', 'get', 'memory', 'base');
  return fc.oneof(
    step(kind, 'update', { name, subresource, from, edits: fc.array(guarded, { maxLength: 2 }) }),
    step(kind, 'patch', { name, subresource, patchType: fc.constantFrom('merge', 'strategic'), patch: guarded }),
  );
}

function stepOf(kind: string): fc.Arbitrary<ScriptedRequest> {
  const by = fc.constantFrom('update', 'merge', 'strategic');
  const isPod = kind === 'Pod';
  const weighted: [number, fc.Arbitrary<ScriptedRequest>][] = [
    [1, step(kind, 'get', { name })],
    // A real list would hold the built-in priority classes, which the model knows without storing them.
    [kind === 'PriorityClass' ? 0 : 1, step(kind, 'list', { filter: filterOf(kind) })],
    [5, createOf(kind)],
    [7, writesOf(kind, editOf(kind, 'object'))],
    [hasStatus(kind) ? (isPod ? 7 : 4) : 0, writesOf(kind, editOf(kind, 'status'), 'status')],
    [
      SCALABLE.includes(kind) || kind === GADGET ? 2 : 0,
      step(kind, 'scale', { name, by, replicas: fc.constantFrom(0, 1, 4, -1), preconditions: rarely(preconditions) }),
    ],
    [
      2,
      step(kind, 'patch', {
        name,
        patchType: fc.constant('json'),
        patch: fc.array(jsonOperation, { minLength: 1, maxLength: 2 }),
      }),
    ],
    [2, step(kind, 'patch', { name, patchType: fc.constant('strategic'), patch: directive(kind) })],
    [3, step(kind, 'delete', { name, options })],
    [
      isPod ? 4 : 0,
      step(kind, 'bind', {
        name,
        node: fc.constantFrom('node-1', 'node-2'),
        uid: fc.option(uid, { nil: undefined, freq: 2 }),
      }),
    ],
    [isPod ? 2 : 0, step(kind, 'evict', { name, options })],
  ];
  return fc.oneof(...weighted.flatMap(([weight, arbitrary]) => (weight > 0 ? [{ weight, arbitrary }] : [])));
}

/** Only a running pod under a budget meets the budget's rules, and chance would seldom build both. */
const guardedPods: fc.Arbitrary<ScriptedRequest[]> = fc
  .record({
    disruptionsAllowed: fc.nat(2),
    currentHealthy: fc.nat(2),
    desiredHealthy: fc.nat(2),
    ready: fc.constantFrom('True', 'False'),
  })
  .map(({ ready, ...counts }) => {
    const made = (kind: string, each: string, edit: Json, status: Json): ScriptedRequest[] => [
      { verb: 'create', kind, name: each, edits: [edit] },
      { verb: 'patch', kind, name: each, subresource: 'status', patchType: 'merge', patch: { status } },
    ];
    const running = { phase: 'Running', conditions: [{ type: 'Ready', status: ready }] };
    return [
      ...made('PodDisruptionBudget', 'a', {}, { observedGeneration: 1, ...counts }),
      ...['a', 'b'].flatMap((pod) => made('Pod', pod, { spec: { nodeName: 'node-1' } }, running)),
    ];
  });

function scriptOf(
  start: fc.Arbitrary<ScriptedRequest[]>,
  ...steps: fc.Arbitrary<ScriptedRequest>[]
): fc.Arbitrary<Script> {
  return fc.tuple(start, fc.array(fc.oneof(...steps), { maxLength: 40, size: 'max' })).map((parts) => parts.flat());
}

function scriptAbout(...kinds: string[]): fc.Arbitrary<Script> {
  return scriptOf(fc.array(fc.oneof(...kinds.map(createOf)), { maxLength: 5, size: 'max' }), ...kinds.map(stepOf));
}

/** Times, and an empty list or map in metadata, with which a real apply can take a resourceVersion and change nothing. */
const NOT_APPLIED = /Timestamp|:\[\]|:\{\}|"note":null|"app":null/;

function appliesOf(kind: string): fc.Arbitrary<ScriptedRequest> {
  const fields = {
    name: fc.constantFrom('a', 'a', 'a', 'b'),
    fieldManager: fc.oneof(
      { weight: 30, arbitrary: fc.constantFrom('one', 'one', 'two', 'three') },
      fc.constant(undefined),
    ),
    force: fc.constantFrom(undefined, false, true),
  };
  const from = fc.constantFrom('base', 'base', 'base', 'nothing');
  const edits = (target: 'object' | 'status'): fc.Arbitrary<Json[]> =>
    fc
      .tuple(fc.array(editOf(kind, target), { maxLength: 3 }), rarely(rarely(preconditions)))
      .map(([some, guard]) => [
        ...some.filter((edit) => !NOT_APPLIED.test(JSON.stringify(edit.metadata ?? {}))),
        ...(guard ? [{ metadata: guard }] : []),
      ]);
  const toStatus = step(kind, 'apply', { ...fields, from, edits: edits('status'), subresource: fc.constant('status') });
  return fc.oneof(
    { weight: 4, arbitrary: step(kind, 'apply', { ...fields, from, edits: edits('object') }) },
    { weight: hasStatus(kind) ? 1 : 0, arbitrary: toStatus },
  );
}

/** A real scale to the same count rewrites the field managers, which takes a resourceVersion. */
const withFreshCounts = (script: Script): Script =>
  script.map((each, index) => (each.verb === 'scale' && each.replicas >= 0 ? { ...each, replicas: 10 + index } : each));

/** What operators write. These scripts are for the default release only. */
const OPERATED = [GADGET, GADGET, SPROCKET, WIDGET, 'Deployment', 'Service', 'ConfigMap'];
const OF_ANY_RELEASE = KINDS.filter((kind) => ![GADGET, SPROCKET, 'Service'].includes(kind));

export const operatorScripts: fc.Arbitrary<Script> = fc.oneof(
  ...OPERATED.flatMap((kind) => [
    {
      weight: 3,
      arbitrary: scriptOf(
        fc.array(createOf(kind), { maxLength: 1 }),
        appliesOf(kind),
        appliesOf(kind),
        stepOf(kind),
      ).map(withFreshCounts),
    },
    { weight: OF_ANY_RELEASE.includes(kind) ? 0 : 2, arbitrary: scriptAbout(kind) },
  ]),
);

/** Each script keeps to one kind or two that affect each other, so that its steps meet. */
const scripts: fc.Arbitrary<Script> = fc.oneof(
  { weight: 4, arbitrary: scriptAbout('Pod') },
  { weight: 1, arbitrary: scriptAbout('Pod', 'PriorityClass') },
  {
    weight: 3,
    arbitrary: scriptOf(
      guardedPods,
      step('Pod', 'evict', { name, options }),
      stepOf('Pod'),
      stepOf('PodDisruptionBudget'),
    ),
  },
  ...OF_ANY_RELEASE.map((kind) => ({ weight: 1, arbitrary: scriptAbout(kind) })),
);

/** Leaves out the steps at which the model does not follow an older release. */
export function scriptsFor(kubernetes: string): fc.Arbitrary<Script> {
  const isFollowed = (each: ScriptedRequest): boolean =>
    !NOT_FOLLOWED[kubernetes]?.some((pattern) => pattern.test(JSON.stringify(each)));
  return scripts.map((script) => script.filter(isFollowed));
}
