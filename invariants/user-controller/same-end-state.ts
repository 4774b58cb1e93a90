import { USER_CONTROLLER } from '../../model/client/user-controller.ts';
import { USER, type World } from '../../model/environment/world.ts';
import { idOf, splitId } from '../../model/objects/kinds.ts';
import { controllerOf, isTerminating } from '../../model/objects/meta.ts';
import type { Judge, Property, Violation } from '../property.ts';
import { describeId } from '../wording.ts';
import { type Fields, fieldsOf, isManaged, objectsAtRest, ownerOfEndedPod, stableId } from './end-state.ts';
import { hasController } from './process.ts';

/** All ids are stable ids. */
export interface EndState {
  readonly objects: ReadonlyMap<string, readonly Fields[]>;
  readonly compared: ReadonlySet<string>;
  readonly edits: string;
}

interface State {
  /** What the controller has written. */
  readonly written: Set<string>;
  /** What an injected operation has. */
  readonly disturbed: Set<string>;
  /** The custom resources whose pod was ended by others. */
  readonly bereft: Set<string>;
  /** What the user's own lines did. */
  readonly edits: Set<string>;
  /**
   * Set by the launcher: an undisturbed run; one with other random numbers, so that any value is right where the two
   * differ; and the first again after the controller's resync.
   */
  baselines: readonly EndState[];
}

const ID = 'same-end-state';
const REMEDY =
  'Decide each step from the state that is wanted and the state that is there, not from an event or an earlier ' +
  'step, and retry what fails.';
const stateOf = (world: World): State => world.monitors.get(ID) as State;

export function expectEndStates(world: World, baselines: readonly EndState[]): void {
  stateOf(world).baselines = baselines;
}

/** Holds the fields of `only`, or else of every object. */
export function endStateOf(world: World, only?: ReadonlySet<string>): EndState {
  const { written, edits } = stateOf(world);
  const objects = new Map<string, Fields[]>();
  const compared = new Set(written);
  for (const [id, group] of objectsAtRest(world)) {
    if (group.some((object) => isManaged(world, object))) compared.add(id);
    if (only && !only.has(id) && !compared.has(id)) continue;
    const all = group.map((object) => fieldsOf(world, object));
    objects.set(id, all.length > 1 ? all.sort((a, b) => ([...a].join() < [...b].join() ? -1 : 1)) : all);
  }
  return { objects, compared, edits: [...edits].sort().join() };
}

function isIgnored(ignore: readonly string[], id: string, path: string): boolean {
  const kind = splitId(id).kind.replace(/\..*/, '');
  return ignore.some((entry) => {
    const [, scope = kind, prefix = ''] = /^(?:([A-Z]\w*)(?::|$))?(.*)$/.exec(entry) ?? [];
    return scope === kind && (prefix === '' || `${path}.`.startsWith(`${prefix}.`));
  });
}

/** The kinds whose names are drawn at random, so that no two runs share them. */
function randomlyNamed([first, second]: readonly EndState[]): Set<string> {
  const ids = [...(first?.compared ?? []), ...(second?.compared ?? [])];
  return new Set(ids.filter((id) => first?.objects.has(id) !== second?.objects.has(id)).map((id) => splitId(id).kind));
}

type Difference = Readonly<{ cause: string; text: string; path?: string }>;

function differenceOf(
  id: string,
  actual: EndState,
  baselines: readonly EndState[],
  ignore: readonly string[],
): Difference | undefined {
  const [here = [], there = [], again = []] = [actual, ...baselines].map(({ objects }) => objects.get(id) ?? []);
  const name = describeId(id);
  if (isIgnored(ignore, id, '') || there.length !== again.length) return undefined;
  if (here.length !== there.length) {
    const cause = here.length > there.length ? 'extra' : 'missing';
    if (id.endsWith('*')) return { cause, text: `there are ${here.length} of ${name}, but ${there.length}` };
    return { cause, text: cause === 'extra' ? `${name} exists, but it does not` : `${name} is missing, but it exists` };
  }
  for (const [index, fields] of here.entries()) {
    for (const path of new Set([...(there[index]?.keys() ?? []), ...fields.keys()])) {
      const [value, wanted] = [fields.get(path), there[index]?.get(path)];
      if (value === wanted || wanted !== again[index]?.get(path) || isIgnored(ignore, id, path)) continue;
      const isSecret = id.startsWith('Secret/') && !path.startsWith('metadata.labels.');
      const [is, was] = isSecret ? [value && 'set', wanted && (value ? 'set otherwise' : 'set')] : [value, wanted];
      const text = `${path} of ${name} is ${is ?? 'unset'}, but ${was ?? 'unset'}`;
      return { cause: path.split('.')[0] ?? '', text, path };
    }
  }
  return undefined;
}

/** What is missing or left over explains a status, and seldom the other way round. */
const rank = ({ cause }: Difference): number =>
  ['missing', 'extra', 'spec', 'data', 'metadata', 'status'].indexOf(cause);

function compare(
  { world, state: { disturbed, bereft }, exercised }: Judge<State>,
  baselines: readonly EndState[],
): Violation | undefined {
  const [expected] = baselines;
  const actual = expected && endStateOf(world, expected.compared);
  if (!expected || actual?.edits !== expected.edits) return undefined;
  const random = randomlyNamed(baselines);
  const ids = [...new Set([...expected.compared, ...actual.compared])].filter(
    (id) => !disturbed.has(id) && !random.has(splitId(id).kind),
  );
  const differences = ids
    .flatMap((id) => {
      const difference = differenceOf(id, actual, baselines, world.config.scenario.ignore ?? []);
      return difference ? { id, ...difference } : [];
    })
    .sort((a, b) => rank(a) - rank(b));
  // A status may rightly say that its work failed or was started again, and all else follows from that.
  if (differences.some(({ id, cause }) => cause === 'status' && bereft.has(id))) return undefined;
  if (ids.length > 0) exercised();
  const [first] = differences;
  if (!first) return undefined;
  const kind = splitId(first.id).kind.replace(/\..*/, '');
  return {
    cause: `${first.cause}:${kind}`,
    message: `At rest ${first.text} after an undisturbed run.`,
    remedy: `${REMEDY} If the difference is harmless, ignore ${kind}${first.path ? `:${first.path}` : ''}.`,
    involved: [first.id, ...(objectsAtRest(world).get(first.id) ?? []).map(idOf)],
    witness: USER_CONTROLLER,
  };
}

export const sameEndState: Property<State> = {
  id: ID,
  summary:
    'With your controller, and given the same edits, faults and ordering do not change the custom resources or what they own at rest.',
  explanation:
    'The end of each run is compared with that of an undisturbed one: the custom resources, what they own directly, and ' +
    'whatever your controller wrote. Left out are generated names, times, UIDs, revisions, placement, random values, ' +
    'Events, Leases, the status of built-in kinds, what an injected operation itself changed, and what --ignore lists ' +
    '(`status.attempts`, `ConfigMap:data.log` or `Job`). A run in which an edit of yours took another effect is not judged, ' +
    'nor one in which a custom resource lost a pod of its own, or of its Job, and ends with another status.',
  remedy: REMEDY,
  applies: hasController,
  state: () => ({ written: new Set(), disturbed: new Set(), bereft: new Set(), edits: new Set(), baselines: [] }),
  on: {
    write({ actor, change: { previous, next } }, { world, state }) {
      const object = next ?? previous;
      const owner = actor === USER_CONTROLLER ? undefined : ownerOfEndedPod(world, previous, next);
      if (owner) state.bereft.add(stableId(owner));
      if (!object || (actor !== USER_CONTROLLER && actor !== USER)) return undefined;
      const [first] = world.facts;
      if (actor === USER_CONTROLLER) {
        // Which of a workload's pods it had to touch depends on what befell them.
        const isBuiltIns = object.kind === 'Pod' && controllerOf(object) && !isManaged(world, object);
        if (!isBuiltIns) state.written.add(stableId(object));
      } else if (first?.type === 'operation') {
        const effect = !previous ? 'create' : !next || isTerminating(next) ? 'delete' : 'update';
        state.edits.add(`${world.operationsBegun} ${effect} ${stableId(object)}`);
      } else if (first?.type === 'fault') {
        // To apply a manifest again is to undo an edit, and all that followed from it.
        (first.action.verb === 'reapply' ? state.edits : state.disturbed).add(stableId(object));
      }
      return undefined;
    },
  },
  atRest(judge) {
    const [waited, other, resynced] = judge.state.baselines;
    const violation = waited && other && compare(judge, [waited, other]);
    // The controller's own resync may take an undisturbed run further, too.
    return violation && resynced && !compare(judge, [resynced, other]) ? undefined : violation;
  },
};
