// Manifests in, a scenario out.
import { readFileSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import { properties } from '../invariants/index.ts';
import { DEFAULT_RELEASE } from '../model/defects/releases.ts';
import { defaultFaults, faults } from '../model/environment/faults/index.ts';
import { objectsOf, type Operation } from '../model/environment/operations/operation.ts';
import { Annotation } from '../model/objects/annotations.ts';
import { builtInKinds } from '../model/objects/kinds.ts';
import type { ApiObject } from '../model/objects/meta.ts';
import { HOSTNAME_LABEL, ZONE_LABEL } from '../model/objects/node.ts';
import { DEFAULT_START } from '../model/objects/time.ts';
import type { Input, Loaded, ScenarioOptions } from './input.ts';
import { parseLine } from './lines/parse-line.ts';

function read(input: Input, namespace: string): ApiObject[] {
  const source = typeof input === 'string' ? { text: readFileSync(input === '-' ? 0 : input, 'utf8') } : input;
  const values =
    'text' in source ? parseAllDocuments(source.text, { merge: true }).map((each) => each.toJS()) : source.objects;
  return (values.filter(Boolean) as (ApiObject & { items?: ApiObject[] })[])
    .flatMap((object) => object.items ?? [object])
    .map((object) => {
      if (builtInKinds.get(object.kind)?.namespaced === false) return object;
      return { ...object, metadata: { ...object.metadata, namespace: object.metadata?.namespace ?? namespace } };
    });
}

export function loadScenario(inputs: readonly Input[], given: ScenarioOptions = {}): Loaded {
  const all = inputs.flatMap((input) => read(input, given.namespace ?? 'default'));
  const options = { ...(all.find(({ kind }) => kind === 'Scenario')?.spec as ScenarioOptions), ...given };
  const namespace = options.namespace ?? 'default';
  const objects = all.filter(({ kind }) => kind !== 'Scenario');
  const size = Object.fromEntries(options.nodeSize?.split(',').map((pair) => pair.split('=')) ?? []);
  const capacity = { cpu: '64', memory: '256Gi', 'ephemeral-storage': '1Ti', pods: '110', ...size };
  const count = objects.some(({ kind }) => kind === 'Node') ? 0 : (options.nodes ?? 3);
  for (let index = 0; index < count; index++) {
    const name = `node-${index + 1}`;
    const labels = { [HOSTNAME_LABEL]: name, [ZONE_LABEL]: `zone-${'abc'[index % 3]}`, 'kubernetes.io/os': 'linux' };
    const metadata = { name, labels, annotations: { [Annotation.assumed]: 'true' } };
    objects.push({ apiVersion: 'v1', kind: 'Node', metadata, status: { capacity, allocatable: capacity } });
  }
  const operations: Operation[] = [];
  for (const step of options.steps ?? []) {
    const known = [...objects, ...operations.flatMap(objectsOf)];
    operations.push(
      'do' in step
        ? parseLine(step.do, {
            place: { file: '--do' },
            namespace,
            objects: known,
            earlier: operations,
            readFile: read,
          })
        : { line: 'apply -f -', verb: 'apply', objects: read(step.then, namespace) },
    );
  }
  const groups: Record<string, readonly string[]> = { none: [], default: defaultFaults, all: faults.map((f) => f.id) };
  const applying = properties.filter((each) => !each.offByDefault && (each.applies?.({ objects, operations }) ?? true));
  const scenario = {
    kubernetes: options.kubernetes ?? DEFAULT_RELEASE,
    start: DEFAULT_START,
    objects,
    assumedOwners: [],
    operations,
    settings: options.set ?? {},
    bugs: options.bugs ?? [],
    faults: (options.faults ?? ['default']).flatMap((id) => groups[id] ?? id),
    maxFaults: options.maxFaults ?? 3,
    properties: (options.properties ?? applying.map(({ id }) => id)).filter((id) => !options.skip?.includes(id)),
    focus: [],
  };
  return { scenario, search: options, notices: [], unmodelled: [], places: new Map() };
}
