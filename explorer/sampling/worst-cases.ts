// Where Services have most to lose. The availability table measures these cases, and with `--survive` the search must try
// them too, so that the gate never passes what the table shows to fail.
import { backendsOf, topWorkloadsOf, selectingServices, serves } from '../../invariants/availability/serving.ts';
import { staysAvailable } from '../../invariants/availability/stays-available.ts';
import { getObject } from '../../model/apiserver/store.ts';
import type { FaultAction } from '../../model/client/actions.ts';
import { zoneOf } from '../../model/environment/faults/zones.ts';
import { inFocus } from '../../model/environment/focus.ts';
import type { World } from '../../model/environment/world.ts';
import { behavioursOf } from '../../model/objects/behaviour.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { keyOf } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { faultOptions } from '../../model/transitions.ts';
import type { Origin } from './settled.ts';
import { endAndSummarize, type RunSummary } from './summary.ts';
import { STOPS, WorstOrder } from './worst-order.ts';

/** The Services that have pods, by key. */
export interface Census {
  readonly backends: ReadonlyMap<string, readonly Pod[]>;
  readonly serving: ReadonlyMap<string, readonly string[]>;
}

export function censusOf(world: World): Census {
  const backends = new Map<string, Pod[]>();
  const serving = new Map<string, string[]>();
  for (const service of selectingServices(world)) {
    const pods = backendsOf(world, service);
    if (pods.length === 0 || ![service, ...pods].some((each) => inFocus(world, each))) continue;
    backends.set(keyOf(service), pods);
    serving.set(keyOf(service), pods.filter((pod) => serves(world, service, pod)).map(keyOf));
  }
  return { backends, serving };
}

/** For each Service, a place that holds most of its pods. One that is chosen already goes first. */
function worstPlaces({ backends }: Census, placeOf: (pod: Pod) => string | undefined): string[] {
  const chosen = new Set<string>();
  for (const pods of backends.values()) {
    const counts = new Map<string, number>();
    for (const place of pods.flatMap((pod) => placeOf(pod) ?? [])) counts.set(place, (counts.get(place) ?? 0) + 1);
    const most = Math.max(...counts.values());
    const worst = [...counts.keys()].filter((place) => counts.get(place) === most);
    if (worst[0] !== undefined && !worst.some((place) => chosen.has(place))) chosen.add(worst[0]);
  }
  return [...chosen];
}

/** By fault, the ids of what it is to strike: workloads, nodes, or `Zone/NAME`. */
export function worstTargets(world: World, census: Census): Readonly<Record<string, readonly string[]>> {
  const nodes = worstPlaces(census, ({ spec }) => spec.nodeName).map((name) => `Node/${name}`);
  const zones = worstPlaces(census, ({ spec }) => {
    const node = getObject(world.store, 'Node', spec.nodeName);
    return node && zoneOf(node);
  });
  return {
    rollout: topWorkloadsOf(world, [...census.backends.values()].flat()).map(idOf),
    drain: nodes,
    'node-loss': nodes,
    'zone-loss': zones.map((zone) => `Zone/${zone}`),
  };
}

export const struckBy = ({ kind, subject }: FaultAction): string => `${kind}/${subject}`;

/** A fast stop is the worse one only if a pod can be ready before it serves. */
export function stopsFor({ backends }: Census, fault: string): readonly string[] {
  const mayBeEarly = (pod: Pod): boolean => behavioursOf(pod).some(({ startup, needs }) => startup ?? needs.length);
  const matters = (fault === 'rollout' || fault === 'drain') && [...backends.values()].flat().some(mayBeEarly);
  return matters ? STOPS : STOPS.slice(0, 1);
}

type Turn = () => Promise<RunSummary>;

function turnOf(origin: Origin, stop: string, strike?: FaultAction): Turn {
  return async () => {
    const run = await origin.start();
    const from = run.history.length;
    const order = new WorstOrder(run, stop);
    if (await (strike ? run.apply(strike) : order.doOperations())) await order.go();
    return endAndSummarize(run, [...origin.schedule, ...run.history.slice(from)]);
  };
}

/** The runs that `stays-available` needs from this settled state. */
export function worstCaseTurns(world: World, origin: Origin): Turn[] {
  const { scenario, faults } = world.config;
  const isAsked = (hazard: string): boolean => scenario.survive?.includes(hazard) ?? true;
  if (!scenario.properties.includes(staysAvailable.id)) return [];
  if (world.operationsBegun < scenario.operations.length)
    return isAsked('steps') ? STOPS.map((stop) => turnOf(origin, stop)) : [];
  const census = censusOf(world);
  const targets = worstTargets(world, census);
  return faults
    .filter(({ id }) => id in targets && isAsked(id))
    .flatMap((fault) => faultOptions(world, fault).filter((action) => targets[fault.id]?.includes(struckBy(action))))
    .flatMap((strike) => stopsFor(census, strike.verb).map((stop) => turnOf(origin, stop, strike)));
}
