// Each Service's worst case under a rollout, a drain, and the loss of a node or a zone. These runs judge nothing and are
// no part of the search: they start from one cluster at rest, and strike only where some Service has most to lose.
import {
  backendsOf,
  bringsService,
  isWhole,
  keepersOf,
  selectingServices,
  serves,
} from '../../invariants/availability/serving.ts';
import { getObject } from '../../model/apiserver/store.ts';
import { type FaultAction, openChoice } from '../../model/client/actions.ts';
import { zoneOf } from '../../model/environment/faults/zones.ts';
import { inFocus } from '../../model/environment/focus.ts';
import { FAULT_HAZARDS, type Hazard } from '../../model/environment/hazards.ts';
import { injectedDrain } from '../../model/environment/operations/drain.ts';
import { userIsBusy } from '../../model/environment/operations/perform.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { USER, type World } from '../../model/environment/world.ts';
import { fork } from '../../model/fork.ts';
import { kindOf } from '../../model/objects/kinds.ts';
import { keyOf } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { HOUR, MINUTE, SECOND } from '../../model/objects/time.ts';
import { ADVANCE, HOLD, nextDeadline, operationAction, SETTLE_HORIZON } from '../../model/transitions.ts';
import type { Availability } from '../../report/availability.ts';
import { groupBy } from '../../report/phrases.ts';
import { runOut, settle } from '../../run/fair.ts';
import { type Launcher, Run } from '../../run/run.ts';
import { Meter } from './meter.ts';
import { hasUrgentWork, runWorst } from './worst-order.ts';

/** How long the user waits for the input to come up before the first step. */
const PATIENCE = 10 * MINUTE;
/** How long an outage is said to last that nothing in the cluster ends. */
const UNENDING = HOUR;

/** The Services that have pods, by key. */
interface Census {
  readonly backends: ReadonlyMap<string, readonly Pod[]>;
  readonly serving: ReadonlyMap<string, readonly string[]>;
}

function censusOf(world: World): Census {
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

function entriesOf(
  { now }: World,
  meter: Meter,
  census: Census,
  during: Hazard,
  held: readonly string[] = [],
): Availability[] {
  return [...meter.readings].map(([key, { least, longest, darkSince }]) => {
    const backends = census.backends.get(key) ?? [];
    const lasting = darkSince === undefined ? 0 : Math.max(UNENDING, now - darkSince) / SECOND;
    // Requests take no time in the model, so a real outage is always somewhat longer.
    const seconds = least > 0 ? 0 : Math.ceil(Math.max(lasting, Math.floor(longest / SECOND) + 1));
    const blocked = backends.some((pod) => held.includes(keyOf(pod)));
    return {
      service: `Service/${key}`,
      during,
      desired: backends.length,
      least,
      seconds,
      recovers: darkSince === undefined,
      blocked,
    };
  });
}

async function comeUp(run: Run): Promise<boolean> {
  const { world } = run;
  const until = world.now + PATIENCE;
  const isUp = (): boolean =>
    selectingServices(world).every((service) => backendsOf(world, service).length === 0 || isWhole(world, service));
  while ((await settle(run)) === 'rest') {
    if (nextDeadline(world) > until || isUp()) return true;
    await run.apply(ADVANCE);
  }
  return false;
}

/** Each line follows the one before as soon as that returns, as in a script. */
async function doSteps(run: Run, meter: Meter): Promise<boolean> {
  const { world } = run;
  const { operations } = world.config.scenario;
  const isFree = (): boolean => !userIsBusy(world) && !hasUrgentWork(world);
  for (const operation of [...operations, undefined]) {
    if (!(await runWorst(run, meter, Infinity, isFree))) return false;
    if (operation?.verb === 'settle' && !(await runWorst(run, meter, SETTLE_HORIZON))) return false;
    const action = operation ? operationAction(world) : HOLD;
    if (!action || !(await run.apply(action))) return false;
    meter.read();
  }
  return runWorst(run, meter, Infinity);
}

/** Brings the run to rest after the user's steps. Gives what those did, or nothing if it never rests. */
async function prepare(run: Run): Promise<Availability[] | undefined> {
  const { world } = run;
  if (world.config.scenario.operations.length === 0) {
    await run.apply(HOLD);
    return (await runOut(run)) === 'rest' ? [] : undefined;
  }
  if (!(await comeUp(run))) return undefined;
  const census = censusOf(world);
  const meter = new Meter(world, census.serving);
  return (await doSteps(run, meter)) ? entriesOf(world, meter, census, 'steps') : undefined;
}

/** Unlike the search, this also takes away the last node or zone. */
function strike(world: World, action: FaultAction, meter: Meter): void {
  const fault = world.config.faults.find(({ id }) => id === action.verb);
  world.facts = [];
  world.injected.push(action);
  if (fault?.lasts?.(action)) world.unhealed.push(action);
  fault?.inject(world, action, openChoice(undefined));
  meter.read();
}

/** For each Service, a place that holds most of its pods. One that is chosen already goes first. */
function worstPlaces({ backends }: Census, placeOf: (pod: Pod) => string | undefined): string[] {
  const chosen = new Set<string>();
  for (const pods of backends.values()) {
    const places = [...groupBy(pods, (pod) => placeOf(pod) ?? '')].filter(([place]) => place !== '');
    const most = places.reduce((count, [, { length }]) => Math.max(count, length), 0);
    const worst = places.filter(([, { length }]) => length === most).map(([place]) => place);
    if (worst[0] !== undefined && !worst.some((place) => chosen.has(place))) chosen.add(worst[0]);
  }
  return [...chosen];
}

/** The strikes of one trial follow each other, with the cluster at rest in between. */
function trialsFor(world: World, census: Census): [Hazard, FaultAction[]][] {
  const keepers = keepersOf(world, [...census.backends.values()].flat()).filter(({ kind }) => kind !== 'Pod');
  const rolling = new Set(keepers.map((each) => `${kindOf(each)}/${keyOf(each)}`));
  const rollouts = world.config.faults.find(({ id }) => id === 'rollout')?.options(world) ?? [];
  const nodes = worstPlaces(census, ({ spec }) => spec.nodeName);
  const zones = worstPlaces(census, ({ spec }) => {
    const node = getObject(world.store, 'Node', spec.nodeName ?? '');
    return node && zoneOf(node);
  });
  const at = (verb: Exclude<Hazard, 'steps'>, kind: string, subject: string): [Hazard, FaultAction[]] => [
    verb,
    [{ actor: USER, verb, kind, subject }],
  ];
  return [
    ['rollout', rollouts.filter(({ kind, subject }) => rolling.has(`${kind}/${subject}`))],
    ...nodes.map((node) => at('drain', 'Node', node)),
    ...nodes.map((node) => at('node-loss', 'Node', node)),
    ...zones.map((zone) => at('zone-loss', 'Zone', zone)),
  ];
}

async function trial(
  run: Run,
  census: Census,
  hazard: Hazard,
  strikes: readonly FaultAction[],
): Promise<Availability[]> {
  const { world } = run;
  const meter = new Meter(world, census.serving);
  // A loss of power does its harm at once, so what follows matters only while some Service is dark.
  const isOver = hazard === 'node-loss' || hazard === 'zone-loss' ? () => !meter.isAnyDark(census.serving) : undefined;
  for (const action of strikes) {
    strike(world, action, meter);
    await runWorst(run, meter, Infinity, isOver);
  }
  const leavers = hazard === 'drain' ? injectedDrain(world, strikes[0]?.subject ?? '')?.leavers : undefined;
  const held = [...(leavers ?? [])].flatMap(([key, { evicted }]) => (evicted ? [] : key));
  return entriesOf(world, meter, census, hazard, held);
}

function worstOf(entries: readonly Availability[]): Availability[] {
  return [...groupBy(entries, ({ service }) => service).values()].flatMap((ofService) =>
    [...groupBy(ofService, ({ during }) => during).values()].map((alike) =>
      alike.reduce((a, b) => ({
        ...a,
        least: Math.min(a.least, b.least),
        seconds: Math.max(a.seconds, b.seconds),
        recovers: a.recovers && b.recovers,
        blocked: a.blocked || b.blocked,
      })),
    ),
  );
}

/** Absent if the cluster never comes to rest, or if `signal` ends the measuring. */
export async function measureAvailability(
  scenario: Scenario,
  launcher: Launcher,
  signal?: AbortSignal,
): Promise<Availability[] | undefined> {
  if (!bringsService(scenario)) return [];
  const start = launcher({ ...scenario, faults: FAULT_HAZARDS, properties: [] });
  const first = await start();
  const duringSteps = await prepare(first);
  if (!duringSteps) return undefined;
  const { world } = first;
  const census = censusOf(world);

  // A user's controller lives outside the world, so it cannot be forked with it.
  const atRest = async (): Promise<Run> => {
    if (scenario.controller === undefined) return new Run(fork(world), []);
    const run = await start();
    await prepare(run);
    return run;
  };
  const entries: Availability[] = [];
  for (const [hazard, strikes] of census.backends.size > 0 ? trialsFor(world, census) : []) {
    if (signal?.aborted) return undefined;
    entries.push(...(await trial(await atRest(), census, hazard, strikes)));
  }
  return worstOf([...entries, ...duringSteps]);
}
