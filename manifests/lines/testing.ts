// Runs lines against the model, for tests.
import { objectsOf } from '../../model/environment/operations/operation.ts';
import { all, boot, node, settle } from '../../model/testing.ts';
import { ADVANCE, apply, operationAction } from '../../model/transitions.ts';
import { parseLine } from './parse-line.ts';

export const twoNodes = [node('node-1'), node('node-2')];

/** `files` are what `-f` reads. */
export function parseLines(objects, lines: string[], files = {}) {
  const earlier: any[] = [];
  for (const line of lines) {
    const known = [...objects, ...earlier.flatMap(objectsOf)];
    const readFile = (path) => files[path] ?? [];
    earlier.push(parseLine(line, { place: { file: '--do' }, namespace: 'default', objects: known, earlier, readFile }));
  }
  return earlier;
}

/** Settles before each line and at the end. */
export function runLines(objects, lines: string[], { files = {}, broken = {}, horizon = 60_000, ...more }: any = {}) {
  const world = boot(objects, { operations: parseLines(objects, lines, files), ...more }, broken);
  const facts = settle(world, { horizon });
  while (world.operationsBegun < lines.length) {
    if (!apply(world, operationAction(world) ?? ADVANCE)) throw new Error('the next line never begins');
    facts.push(...world.facts, ...settle(world, { horizon }));
  }
  const refusals = facts.filter((fact) => fact.type === 'operation-failed').map((fact) => fact.refusal);
  return {
    world,
    facts,
    refusals,
    get: (kind, name) => all(world, kind).find(({ metadata }) => metadata.name === name),
  };
}

export function budget(name, spec) {
  const metadata = { name, namespace: 'default' };
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata,
    spec: { selector: { matchLabels: { app: name } }, ...spec },
  };
}
