import { listObjects } from '../../model/apiserver/store.ts';
import { TTL_ANNOTATION, TTL_BANDS, TTL_CONTROLLER, ttlOf } from '../../model/controllers/ttl.ts';
import { kindsTouchedBy } from '../../model/environment/operations/operation.ts';
import { idOf } from '../../model/objects/kinds.ts';
import type { Property } from '../property.ts';
import { plural } from '../wording.ts';

export const nodeTtlsAgree: Property = {
  id: 'node-ttls-agree',
  summary: 'At rest all nodes have the same cache lifetime, and it suits the size of the cluster.',
  explanation:
    `The lifetime is the annotation ${TTL_ANNOTATION}. Near a boundary, such as from 90 to 100 nodes, either value ` +
    'suits. Judged when one of your steps adds, deletes, annotates or patches a Node.',
  remedy: 'Leave that annotation to the ttl controller.',
  applies: ({ operations }) => operations.flatMap(kindsTouchedBy).includes('Node'),
  atRest({ world: { store, workQueues }, exercised }) {
    const nodes = listObjects(store, 'Node');
    if (!workQueues.has(TTL_CONTROLLER) || nodes.length === 0) return undefined;
    exercised();
    const suited = TTL_BANDS.filter(({ fewest, most }) => nodes.length >= fewest && nodes.length <= most).map(
      ({ seconds }) => seconds,
    );
    const agreed = suited.find((seconds) => nodes.some((node) => ttlOf(node) === seconds)) ?? suited[0];
    const odd = nodes.find((node) => ttlOf(node) !== agreed);
    if (!odd) return undefined;
    return {
      cause: 'wrong-ttl',
      message: `${odd.metadata.name} has ${TTL_ANNOTATION} ${ttlOf(odd) ?? 'unset'}, where this cluster of ${plural(nodes.length, 'node')} needs ${agreed}.`,
      involved: [idOf(odd)],
    };
  },
};
