// The custom kinds of the comparison: one with no schema, one with a full one, and one outside namespaces.
import { definedKinds, type DefinitionVersion, type Schema } from '../../model/objects/definitions.ts';
import type { ApiObject } from '../../model/objects/meta.ts';

export const WIDGET = 'Widget.example.com';
export const GADGET = 'Gadget.example.com';
export const SPROCKET = 'Sprocket.example.com';

function definition(
  kind: string,
  scope: string,
  openAPIV3Schema: Schema,
  subresources?: DefinitionVersion['subresources'],
): ApiObject {
  const plural = `${kind.toLowerCase()}s`;
  const versions = [{ name: 'v1', served: true, storage: true, subresources, schema: { openAPIV3Schema } }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.example.com` },
    spec: { group: 'example.com', scope, names: { kind, plural }, versions },
  };
}

const text: Schema = { type: 'string' };
const count: Schema = { type: 'integer' };
const record = (properties: Schema['properties'], more?: Schema): Schema => ({ type: 'object', properties, ...more });
const keyedBy = (keys: string[], items: Schema): Schema => ({
  type: 'array',
  items,
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': keys,
});

const spec = record(
  {
    size: { type: 'integer', minimum: 0, maximum: 5 },
    replicas: { type: 'integer', default: 1 },
    ratio: { type: 'number', minimum: 0, exclusiveMinimum: true },
    mode: { type: 'string', enum: ['fast', 'slow'], default: 'slow' },
    note: { type: 'string', nullable: true, maxLength: 3 },
    limit: { 'x-kubernetes-int-or-string': true },
    tuning: record({ depth: { type: 'integer', default: 2 }, width: count }),
    box: record({ x: count, y: count }, { 'x-kubernetes-map-type': 'atomic' }),
    settings: { type: 'object', additionalProperties: text },
    free: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
    steps: { type: 'array', items: text, maxItems: 2 },
    tags: { type: 'array', items: text, 'x-kubernetes-list-type': 'set' },
    parts: keyedBy(
      ['name', 'side'],
      record({ name: text, side: { ...text, default: 'left' }, weight: count, shade: text }, { required: ['name'] }),
    ),
  },
  { required: ['size'] },
);
const status = record({
  replicas: { type: 'integer', minimum: 0 },
  selector: text,
  conditions: keyedBy(['type'], record({ type: text, status: text, lastTransitionTime: text }, { required: ['type'] })),
});
const scale = {
  specReplicasPath: '.spec.replicas',
  statusReplicasPath: '.status.replicas',
  labelSelectorPath: '.status.selector',
};

export const definitions: readonly ApiObject[] = [
  definition('Widget', 'Namespaced', { type: 'object', 'x-kubernetes-preserve-unknown-fields': true }, { status: {} }),
  definition('Gadget', 'Namespaced', record({ spec, status }), { status: {}, scale }),
  definition('Sprocket', 'Cluster', record({ spec, status })),
];
export const customKinds = new Map(definedKinds(definitions).map((info) => [info.id, info]));

const nameless = { weight: 1 };
/** Edits of the spec of a Gadget or Sprocket, sound and unsound. */
export const SPEC_EDITS = [
  ...[2, 3, 6, -1, 'big', 1.5, null].map((size) => ({ size })),
  ...[0, 3, null].map((replicas) => ({ replicas })),
  ...[0, 0.5, 2].map((ratio) => ({ ratio })),
  ...['fast', 'slow', 'odd', null].map((mode) => ({ mode })),
  ...['ok', 'too long'].map((note) => ({ note })),
  ...[1, '50%', true].map((limit) => ({ limit })),
  ...[{}, { depth: 3 }, { width: 1 }, { width: 2, stray: 1 }].map((tuning) => ({ tuning })),
  ...[{ x: 1 }, { y: 1 }].map((box) => ({ box })),
  ...[{ a: '1' }, { a: '2' }, { b: '1' }, { b: 1 }].map((settings) => ({ settings })),
  ...[{ a: { b: 1 } }, { a: { c: [1] } }, { d: 2 }].map((free) => ({ free })),
  ...[['a'], ['b', 'a'], ['a', 'b', 'c'], []].map((steps) => ({ steps })),
  ...[['a'], ['b', 'a'], ['c', 'b'], ['a', 'a'], []].map((tags) => ({ tags })),
  ...[
    [{ name: 'a', weight: 1 }],
    [{ name: 'a', weight: 2 }, { name: 'b' }],
    [{ name: 'c' }, { name: 'a', shade: 'red' }],
    [{ name: 'a', side: 'right' }],
    [{ name: 'a' }, { name: 'a' }],
    [nameless],
  ].map((parts) => ({ parts })),
  { stray: 1 },
];
