// Properties that only note what a search meets, so that two searches can be compared.
import type { ProcessProperty } from '../explorer/exhaustive/decoupled/separable.ts';
import type { Twins } from '../explorer/exhaustive/symmetry.ts';
import type { Property, Verdict } from '../invariants/property.ts';
import { listObjects } from '../model/apiserver/store.ts';
import { isCaughtUp } from '../model/client/informer.ts';
import type { World } from '../model/environment/world.ts';
import type { ApiObject } from '../model/objects/meta.ts';

const TEXT = { summary: 'Always.', explanation: 'It notes what happens.' };
const KINDS = ['Pod', 'ReplicaSet', 'Deployment', 'StatefulSet', 'Job'];

function outline({ kind, metadata: { name, deletionTimestamp }, spec, status }: ApiObject): unknown[] {
  const { nodeName, replicas } = (spec ?? {}) as { nodeName?: string; replicas?: number };
  return kind === 'Node' ? [name] : [name, deletionTimestamp, nodeName, replicas, status];
}

/** Fields are sorted. Interchangeable nodes are known by the order in which they come up. A pod's addresses tell its node. */
function describe(twins: Twins, value: unknown): string {
  const text = JSON.stringify(value, (field, inner: unknown) => {
    if (/^(pod|host)IPs?$/.test(field) && twins.length > 0) return undefined;
    if (typeof inner !== 'object' || inner === null || Array.isArray(inner)) return inner;
    return Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
  return twins.reduce((before, nodes, group) => {
    const met: string[] = [];
    return before.replace(new RegExp(nodes.join('|'), 'g'), (node) => {
      if (!met.includes(node)) met.push(node);
      return `${group}.${met.indexOf(node)}`;
    });
  }, text);
}

export function endWitness(twins: Twins, ends: Set<string>): Property {
  return {
    id: 'witness',
    ...TEXT,
    atRest: ({ world: { store, now } }) =>
      void ends.add(describe(twins, [now, listObjects(store, 'Pod').map(outline)])),
  };
}

/** Each distinct write and delivery is a failure of its own, so a search must also give a run that shows it. */
export function stepWitnesses(twins: Twins): [Property, ProcessProperty] {
  const note = ({ phase, now, store }: World, ...what: unknown[]): Verdict => {
    if (phase !== 'explore') return undefined;
    const objects = KINDS.flatMap((kind) => listObjects(store, kind).map(outline));
    return { cause: describe(twins, [what, now, objects]), message: '', involved: [] };
  };
  return [
    { id: 'write-witness', ...TEXT, on: { write: ({ actor, change }, { world }) => note(world, actor, change.key) } },
    {
      id: 'delivery-witness',
      ...TEXT,
      judges: () => true,
      on: {
        delivered({ process, kind, delta }, { world }) {
          const informer = world.processes.get(process)?.informers.get(kind);
          return note(world, process, delta.type, outline(delta.object), informer && isCaughtUp(informer));
        },
      },
    },
  ];
}
