import { expect, test } from 'vitest';
import { scratch } from '../../cli/testing.ts';
import { loadScenario } from '../../manifests/load.ts';
import { modelLauncher } from '../../run/run.ts';
import { runSimulation } from '../../run/simulate.ts';
import { helmCases } from './cases.ts';
import { describe, lineOf, readOutcomes, textOf, TIMEOUT } from './testing.ts';

const recorded = readOutcomes();

test.each(Object.entries(helmCases))('as with the real Helm, %s', async (name, helmCase) => {
  const { file } = scratch();
  const files = new Map(
    Object.entries(helmCase.charts).map(([chart, objects]) => [chart, file(`${chart}.yaml`, textOf(objects))]),
  );
  const steps = (helmCase.commands ?? []).map((command) => ({
    do: lineOf(command)
      .map((word) => files.get(word) ?? word)
      .join(' '),
  }));
  const { scenario } = loadScenario([...files.values()].slice(0, 1), {
    steps,
    helmWait: helmCase.wait,
    helmTimeout: TIMEOUT,
  });
  const outcome = [{ writes: [] as string[], hasFailed: false }];
  const run = await modelLauncher()(scenario)(({ facts, operationsBegun }) => {
    const command = (outcome[operationsBegun] ??= { writes: [], hasFailed: false });
    for (const fact of facts) {
      if (fact.type === 'helm-failed') command.hasFailed = true;
      if (fact.type !== 'write') continue;
      const { previous, next } = fact.change;
      if (!previous || !next)
        command.writes.push(...describe(helmCase, next ? 'creates' : 'deletes', next ?? previous));
    }
  });
  await runSimulation(run);
  // The model starts with the install's objects in place, unless a hook runs before them or a command follows.
  const real = recorded[name];
  const modelled = outcome.map(({ writes, hasFailed }) => [...writes, hasFailed ? 'fails' : 'succeeds']);
  const isHeldBack = helmCase.commands || /pre-install/i.test(textOf(Object.values(helmCase.charts)[0]));
  const inOrder = ([install, ...later]) => [isHeldBack ? install : install.toSorted(), ...later];
  expect(inOrder(modelled)).toEqual(inOrder(real));
});
