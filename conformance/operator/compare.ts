// The example operator, the same file, on the model and as a process of its own against a real control plane.
import { controllerLauncher } from '../../hosts/in-process/launcher.ts';
import { loadScenario } from '../../manifests/load.ts';
import { listObjects } from '../../model/apiserver/store.ts';
import { USER, type World } from '../../model/environment/world.ts';
import type { Observer } from '../../run/run.ts';
import { runSimulation } from '../../run/simulate.ts';
import { onRealCluster, type Observation, type Stage } from './real.ts';
import { COMPARED, type State, stateOf } from './state.ts';

const FOLDER = 'examples/operator';
const FILE = `${FOLDER}/operator.ts`;
const WARM_UP = 30;
const TIMED = 21;

const stateIn = ({ store }: World): State => stateOf(COMPARED.flatMap((kind) => listObjects(store, kind)));

/** Runs from the project's root. Neither time includes booting, or loading the operator's code. */
export async function compareOperator(): Promise<{ model: Observation; real: Observation }> {
  const { scenario } = loadScenario([FOLDER], { controller: FILE });
  const start = (await controllerLauncher(FILE, {}))(scenario);

  // What the user writes at the start and with each line, and the state in which that leaves the model.
  const stages: Stage[] = [];
  const observer: Observer = (world, action) => {
    if (!action || action.verb === 'do') stages.push({ requests: [], state: {} });
    const stage = stages.at(-1) as Stage;
    for (const fact of world.facts)
      if (fact.type === 'request' && fact.actor === USER && COMPARED.includes(fact.request.kind))
        stage.requests.push(fact.request);
    stage.state = stateIn(world);
  };
  await runSimulation(await start(observer));

  const times: number[] = [];
  for (let round = 0; round < WARM_UP + TIMED; round++) {
    const began = performance.now();
    await runSimulation(await start());
    if (round >= WARM_UP) times.push(performance.now() - began);
  }
  const model = {
    states: stages.map(({ state }) => state),
    milliseconds: times.sort((a, b) => a - b)[TIMED >> 1] ?? NaN,
  };
  return { model, real: await onRealCluster(scenario, FILE, stages) };
}
