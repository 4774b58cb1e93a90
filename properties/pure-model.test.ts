// Laws of `enabled` and `step`, over generated clusters and random schedules with every fault.
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { loadScenario } from '../manifests/load.ts';
import { assemble, createWorld } from '../model/assembly.ts';
import { actionOf, commitOf } from '../model/client/tasks.ts';
import { settle, snapshot } from '../model/testing.ts';
import {
  ADVANCE,
  apply,
  enabled,
  fairAction,
  faultOptions,
  operationAction,
  step,
  undoActions,
} from '../model/transitions.ts';
import { soundClusters } from './clusters/index.ts';

const configOf = (objects) => assemble(loadScenario([{ objects }], { faults: ['all'] }).scenario);
const picks = (length) => fc.noBias(fc.array(fc.nat(), { minLength: length, maxLength: length }));

/** Mostly a component's step, as in a run. `enabled` would do, but is too slow for every step. */
function someAction(world, pick) {
  const tasks = world.agenda.tasks.map((task) => actionOf(task));
  const rare = [
    () => world.config.faults.flatMap((fault) => faultOptions(world, fault)),
    () => [operationAction(world) ?? [], undoActions(world), ADVANCE].flat(),
    () => tasks.filter(({ verb }) => verb === 'send').map(commitOf),
  ];
  const options = rare[pick % 40]?.() ?? tasks;
  return options[Math.floor(pick / 40) % options.length] ?? operationAction(world) ?? ADVANCE;
}

/** The oracle for the agenda: every component's possible steps, found by looking at all of them. */
function scanForTasks(world) {
  const found: string[] = [];
  for (const { name, informers, workQueues } of world.processes.values()) {
    for (const { kind, pending, broken } of informers.values()) {
      if (pending.length > 0) found.push(`${name} deliver ${kind} ${pending[0].key}`);
      if (broken) found.push(`${name} relist ${kind} undefined`);
    }
    for (const { actor, items } of workQueues)
      for (const { key, stage } of items.values()) found.push(`${actor} ${stage} undefined ${key}`);
  }
  return found.sort();
}

it('step equals apply, and leaves its input as it was', () => {
  const law = fc.property(soundClusters, fc.boolean(), picks(200), (objects, isSettled, schedule) => {
    const config = configOf(objects);
    const owned = createWorld(config);
    let pure = createWorld(config);
    if (isSettled) [owned, pure].forEach((world) => settle(world));
    const earlier = new Map();
    schedule.forEach((pick, index) => {
      if (index % 20 === 0) earlier.set(pure, snapshot(pure));
      const action = someAction(owned, pick);
      if (apply(owned, action)) pure = step(pure, action);
      else expect(() => step(pure, action)).toThrow('not enabled');
      expect(pure.facts.map(({ type }) => type)).toEqual(owned.facts.map(({ type }) => type));
    });
    expect(snapshot(pure)).toBe(snapshot(owned));
    // Checked at the end, so that a write to shared state shows however many steps later it came.
    for (const [world, text] of earlier) expect(snapshot(world)).toBe(text);
  });
  fc.assert(law, { seed: 1, numRuns: 10, endOnFailure: true });
});

it('enabled lists the fair step, lists only what step takes, and changes nothing', () => {
  const law = fc.property(soundClusters, picks(100), (objects, schedule) => {
    const world = createWorld(configOf(objects));
    for (const pick of schedule) apply(world, someAction(world, pick));
    const before = snapshot(world);
    const actions = enabled(world);
    for (const action of actions) step(world, action);
    const fair = fairAction(world);
    if (fair) expect(actions).toContainEqual(expect.objectContaining({ actor: fair.actor, verb: fair.verb }));
    expect(snapshot(world)).toBe(before);
  });
  fc.assert(law, { seed: 2, numRuns: 5, endOnFailure: true });
});

it('the agenda holds exactly the steps that the components can take', () => {
  const law = fc.property(soundClusters, picks(300), (objects, schedule) => {
    const world = createWorld(assemble(loadScenario([{ objects }]).scenario));
    for (const pick of schedule) {
      apply(world, someAction(world, pick));
      const listed = world.agenda.tasks.map((task) => actionOf(task));
      const texts = listed.map(({ actor, verb, kind, subject }) => `${actor} ${verb} ${kind} ${subject}`);
      expect(texts.sort().join('\n')).toBe(scanForTasks(world).join('\n'));
    }
  });
  fc.assert(law, { seed: 3, numRuns: 10, endOnFailure: true });
});
