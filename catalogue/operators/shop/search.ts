// The general search on the operator of Shops, with no steps, flags or properties. It runs from the project's root.
import { sampler } from '../../../explorer/sampling/sampler.ts';
import { type Budget, Tally } from '../../../explorer/sampling/tally.ts';
import { controllerLauncher } from '../../../hosts/in-process/launcher.ts';
import { loadScenario } from '../../../manifests/load.ts';
import { type Mistake, mistakes } from './mistakes.ts';

const FOLDER = 'catalogue/operators/shop';

/** With a mistake, it ends as soon as that mistake's property fails. */
export async function searchShop(
  mistake: Mistake | undefined,
  seed: number,
  budget: Budget = {},
): Promise<{ tally: Tally; isFound: boolean }> {
  const controller = `${FOLDER}/operator.ts`;
  const { scenario } = loadScenario([`${FOLDER}/shop.yaml`], { controller });
  const sample = sampler(await controllerLauncher(controller, { mocks: [`${FOLDER}/mock.ts`] }), scenario, seed);
  const tally = new Tally(budget);
  const isFound = (): boolean =>
    [...tally.failures.values()].some(({ finding }) => mistake && finding.property === mistakes[mistake]);
  process.env.MISTAKE = mistake ?? '';
  try {
    while (tally.spent < 1 && !isFound()) tally.add(await sample(tally.runs));
  } finally {
    delete process.env.MISTAKE;
  }
  return { tally, isFound: isFound() };
}
