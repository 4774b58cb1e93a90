// Annotates each Node with how long its kubelet may cache Secrets and ConfigMaps, which grows with the cluster.
// Upstream: pkg/controller/ttl/ttl_controller.go. No kubelet of the model reads the annotation.
import { api } from '../client/api.ts';
import type { Context } from '../client/context.ts';
import { watch } from '../client/controller.ts';
import { orRetry, type Sync } from '../client/sync.ts';
import { present } from '../objects/assert.ts';
import type { Node } from '../objects/node.ts';
import { MINUTE } from '../objects/time.ts';
import type { ControllerDefinition } from './definition.ts';

export const TTL_CONTROLLER = 'ttl-controller';
export const TTL_ANNOTATION = 'node.alpha.kubernetes.io/ttl';
/** A healthy kubelet writes its status this often, which upstream relies on. The model leaves those writes out. */
const STATUS_REPORT = 5 * MINUTE;

/** They overlap, so that a cluster near a boundary does not flap. */
export const TTL_BANDS = [
  { fewest: 0, most: 100, seconds: '0' },
  { fewest: 90, most: 500, seconds: '15' },
  { fewest: 450, most: 1000, seconds: '30' },
  { fewest: 900, most: 2000, seconds: '60' },
  { fewest: 1800, most: Infinity, seconds: '300' },
] as const;

export const ttlPolicies = {
  /** The band of a cluster that was in `band` and now has `nodes`. */
  nextBand(band: number, nodes: number): number {
    const { fewest = 0, most = Infinity } = TTL_BANDS[band] ?? {};
    return nodes > most ? band + 1 : nodes < fewest ? band - 1 : band;
  },
};

interface Memory {
  nodes: number;
  band: number;
  started: boolean;
}

export const ttlOf = (node: Node): string | undefined => node.metadata.annotations?.[TTL_ANNOTATION];

/** As the controller has long since left a node of a cluster that grew to this size. */
export function withTtl(node: Node, nodes: number): Node {
  const seconds = present(
    TTL_BANDS.find(({ most }) => nodes <= most),
    'a band for every number of nodes',
  ).seconds;
  return {
    ...node,
    metadata: { ...node.metadata, annotations: { ...node.metadata.annotations, [TTL_ANNOTATION]: seconds } },
  };
}

const wanted = ({ memory }: Context<Memory>): string | undefined => TTL_BANDS[memory.band]?.seconds;

function consider(node: Node, context: Context<Memory>): void {
  if (context.memory.started && ttlOf(node) !== wanted(context)) context.enqueueObject(node);
}

export const ttlController: ControllerDefinition<Readonly<{ ttl: typeof ttlPolicies }>> = {
  name: TTL_CONTROLLER,
  summary: 'Annotates each Node with a cache lifetime that depends on the size of the cluster.',
  omits: 'It runs only if a step or your controller adds, deletes, annotates or patches a Node.',
  hasWork: ({ touched }) => touched.includes('Node'),
  create({ ttl: policies }) {
    function count(change: number, context: Context<Memory>): void {
      const { memory } = context;
      const { band } = memory;
      memory.band = policies.nextBand(band, (memory.nodes += change));
      if (memory.band === band || !memory.started) return;
      for (const { metadata } of context.list('Node')) context.enqueueAfter(metadata.name, STATUS_REPORT);
    }
    return {
      name: TTL_CONTROLLER,
      memory: (): Memory => ({ nodes: 0, band: 0, started: false }),
      watches: [
        watch<'Node', Memory>('Node', {
          add(node, context) {
            count(1, context);
            consider(node, context);
          },
          update: (_previous, next, context) => consider(next, context),
          delete: (_node, context) => count(-1, context),
        }),
      ],
      start(context: Context<Memory>) {
        context.memory.started = true;
        for (const node of context.list('Node')) consider(node, context);
      },
      *sync(name, sync: Sync<Memory>) {
        const node = sync.get('Node', name);
        const seconds = sync.use(wanted);
        if (!node || ttlOf(node) === seconds) return;
        orRetry(yield* api.patch(node, 'strategic', { metadata: { annotations: { [TTL_ANNOTATION]: seconds } } }));
      },
    };
  },
};
