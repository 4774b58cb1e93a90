// Lets a real controller's parked request through when the model's controller makes the same one.
import { describeId } from '../../invariants/wording.ts';
import { getObject, listObjects } from '../../model/apiserver/store.ts';
import { type ApiObject, controllerOf, keyOf } from '../../model/objects/meta.ts';
import type { Names } from './names.ts';
import { Obstacle } from './obstacle.ts';
import { describeSight, outline } from './outline.ts';
import type { Parked, Write } from './proxy.ts';
import type { CueOf } from './script.ts';
import type { Showing } from './showing.ts';
import { MUST, SHOULD, type Stage } from './stage.ts';

const isEdit = ({ verb }: Write): boolean => verb === 'update' || verb === 'patch';
const writtenKey = (request: Write): string => (request.verb === 'create' ? keyOf(request.object) : request.key);

function intentOf(request: Write): string {
  return ('subresource' in request && request.subresource) || (isEdit(request) ? 'edit' : request.verb);
}

function matches(names: Names, real: Write, model: Write): boolean {
  if (real.kind !== model.kind || intentOf(real) !== intentOf(model)) return false;
  if (real.verb !== 'create' || model.verb !== 'create') return writtenKey(real) === names.real(writtenKey(model));
  // A real controller that has yet to see its last revision gives the next one the same number.
  const isNewRevision = real.kind === 'ControllerRevision' && !names.isCast(real.object);
  const { revision } = real.object as { revision?: number };
  return names.plays(real.object, isNewRevision ? ({ ...model.object, revision } as ApiObject) : model.object);
}

/** A real controller may sync between two events that the model's took together, and write what it saw then. */
function isPremature(real: Write, model: Write): boolean {
  return real.verb === 'update' && model.verb === 'update' && outline(real.object) !== outline(model.object);
}

/** Whether the request may pass out of turn: an edit, or a create that can only be refused. */
function isIncidental({ live }: Stage, request: Write): boolean {
  return (
    isEdit(request) || (request.verb === 'create' && !!getObject(live.world.store, request.kind, writtenKey(request)))
  );
}

/** Whether the request would change an object's counts. */
function changesStatus({ live }: Stage, request: Write): boolean {
  if (request.verb !== 'update' || request.subresource !== 'status') return false;
  return outline(request.object) !== outline(getObject(live.world.store, request.kind, request.key));
}

function castNode({ names }: Stage, step: number, model: Write, real: Write): void {
  if (model.verb !== 'bind' || real.verb !== 'bind' || names.pairNodes(model.node, real.node)) return;
  const pod = describeId(`Pod/${model.key}`);
  throw new Obstacle(step, `the real scheduler chose ${real.node} for ${pod}, not ${names.real(model.node)}`, true);
}

/** Among equal pods the model deletes by name, and a real controller by times that differ in every run. */
function castVictim(stage: Stage, { step, process, actor, request }: CueOf<'write'>): void {
  if (request.verb !== 'delete' || request.kind !== 'Pod') return;
  const { names, live } = stage;
  const deletes = stage
    .parkedBy(process, actor)
    .filter((each) => each.request.kind === 'Pod' && each.request.verb === 'delete');
  const keys = deletes.map((each) => writtenKey(each.request));
  const [wanted, chosen] = [names.real(request.key), keys[0] ?? ''].map((key) =>
    getObject(live.world.store, 'Pod', key),
  );
  if (!wanted || !chosen || keys.includes(keyOf(wanted)) || controllerOf(wanted)?.uid !== controllerOf(chosen)?.uid)
    return;
  if (names.tradePods(wanted, chosen, listObjects(live.world.store, 'Pod'))) return;
  const isTie = outline(wanted) === outline(chosen);
  if (isTie)
    throw new Obstacle(step, `the real ${actor} chose another pod than ${describeId(`Pod/${request.key}`)}`, true);
}

/** Releases the controller's requests until one has done what the model's did. Gives whether one has. */
async function letThrough(stage: Stage, showing: Showing, cue: CueOf<'write'>, patience: number): Promise<boolean> {
  const { step, process, actor, request, fate, effect } = cue;
  const isDone = (): boolean => !fate && isEdit(request) && effect !== undefined && stage.shows(effect);
  const { isExact } = stage;
  const isSought = ({ request: real }: Parked): boolean =>
    matches(stage.names, real, request) &&
    !((fate ?? isExact) && isPremature(real, request)) &&
    !(isExact && effect && real.verb === 'create' && isIncidental(stage, real));
  const next = (): Parked | undefined => {
    castVictim(stage, cue);
    const parked = stage.parkedBy(process, actor);
    // A request that the model made earlier, later or never may be keeping the controller from this one.
    return (
      parked.find(isSought) ?? ((effect ?? fate) && parked.find((each) => isExact || isIncidental(stage, each.request)))
    );
  };
  const deadline = Date.now() + patience;
  while (Date.now() < deadline && (await stage.within(deadline - Date.now(), () => isDone() || !!next()))) {
    const parked = next();
    if (isDone() || !parked) return true;
    const sought = isSought(parked);
    if (sought) castNode(stage, step, request, parked.request);
    // A real controller starts a sync or retries a status at once, on an older view than the model's. To fail such a
    // request makes it start again.
    const isHarmless = !isEdit(parked.request) && isIncidental(stage, parked.request);
    const strays = isExact && (sought ? !effect && changesStatus(stage, parked.request) : !isHarmless);
    const given = (sought ? fate : undefined) ?? (strays ? 'request-fails' : undefined);
    const reply = await parked.release(given);
    stage.forced[given ? 'failed' : 'writes']++;
    if (sought && !effect) return true;
    if (reply.code === 409) await showing.refresh(process, parked.request.kind, writtenKey(parked.request));
    if (!sought || !reply.ok || !effect) continue;
    if (request.verb === 'create' && effect.object) stage.names.pair(effect.object, reply.value as ApiObject);
    if (!isEdit(request) || fate) return stage.awaitEffects(step, [effect]).then(() => true);
  }
  return false;
}

/**
 * A create, a delete, a bind or a failed request must happen. An edit that does not is only a deviation.
 * `owed` is the time that a real timer may need first.
 */
export async function followWrite(stage: Stage, showing: Showing, cue: CueOf<'write'>, owed: number): Promise<void> {
  const { step, actor, request, fate, effect } = cue;
  const isFirm = fate !== undefined || (effect !== undefined && !isEdit(request));
  if (await letThrough(stage, showing, cue, (isFirm ? MUST : SHOULD) + (effect ? owed : 0))) return;
  const target = describeId(`${request.kind}/${effect?.key ?? writtenKey(request)}`);
  if (isFirm) throw new Obstacle(step, `the real ${actor} did not ${request.verb} ${target}`);
  if (effect && !stage.shows(effect))
    stage.deviate(step, `the real ${actor} did not write ${describeSight(effect)}`, effect);
}
