// A known incident, hidden among generated sound workloads. Each side keeps to nodes and namespaces of its own, so that the incident
// is as bad as it was, and the others as sound.
import { readdirSync, readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import type { Arbitrary } from 'fast-check';
import { produce } from 'immer';
import { parseAllDocuments } from 'yaml';
import { loadScenario } from '../manifests/load.ts';
import { nodesOf } from '../model/environment/size.ts';
import { podTemplateOf } from '../model/objects/kinds.ts';
import type { ApiObject } from '../model/objects/meta.ts';
import { HOSTNAME_LABEL } from '../model/objects/node.ts';
import { soundWorkloads } from './clusters/index.ts';

const FOLDER = 'catalogue/scenarios/incidents';
const POOL = 'example.com/pool';

export const incidents: readonly string[] = readdirSync(FOLDER);

export function propertyBrokenBy(incident: string): string {
  return (JSON.parse(readFileSync(`${FOLDER}/${incident}/case.json`, 'utf8')) as { property: string }).property;
}

function withNodes(objects: readonly ApiObject[], prefix: string): ApiObject[] {
  if (objects.some(({ kind }) => kind === 'Node')) return [...objects];
  const nodes = nodesOf(loadScenario([{ objects }]).scenario).map(({ metadata, ...node }) => {
    const name = prefix + metadata.name;
    return { ...node, metadata: { name, labels: { ...metadata.labels, [HOSTNAME_LABEL]: name } } };
  });
  return [...nodes, ...objects];
}

function inPool(objects: readonly ApiObject[], pool: string): ApiObject[] {
  return withNodes(objects, `${pool}-`).map((object) =>
    produce(object, (draft) => {
      const spec = podTemplateOf(draft)?.spec;
      if (spec) Object.assign(spec, { nodeSelector: { ...spec.nodeSelector, [POOL]: pool } });
      if (pool === 'sound' && draft.metadata.namespace === 'default') draft.metadata.namespace = pool;
      if (draft.kind === 'Node') draft.metadata.labels = { ...draft.metadata.labels, [POOL]: pool };
    }),
  );
}

/** The objects, in any order. */
export function hiddenAmong(incident: string, workloads: number): Arbitrary<ApiObject[]> {
  const documents = parseAllDocuments(readFileSync(`${FOLDER}/${incident}/bad.yaml`, 'utf8'));
  const bad = inPool(
    documents.map((document) => document.toJS() as ApiObject),
    'incident',
  );
  return soundWorkloads(workloads).chain((sound) => {
    const all = [...bad, ...inPool(sound as unknown as ApiObject[], 'sound')];
    return fc.shuffledSubarray(all, { minLength: all.length });
  });
}
