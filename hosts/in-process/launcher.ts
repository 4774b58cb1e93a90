// Starts runs that have the user's controller in them.
import { properties } from '../../invariants/index.ts';
import type { Property } from '../../invariants/property.ts';
import {
  type EndState,
  endStateOf,
  expectEndStates,
  sameEndState,
} from '../../invariants/user-controller/same-end-state.ts';
import { InputError } from '../../manifests/input-error.ts';
import { assemble, createWorld } from '../../model/assembly.ts';
import { sameAction } from '../../model/client/actions.ts';
import { USER_CONTROLLER } from '../../model/client/user-controller.ts';
import type { PolicyChanges } from '../../model/environment/policies.ts';
import { IN_CODE, type Scenario } from '../../model/environment/scenario.ts';
import type { Config, World } from '../../model/environment/world.ts';
import { Annotation } from '../../model/objects/annotations.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { addIfNew } from '../../model/objects/sets.ts';
import { RESYNC } from '../../model/transitions.ts';
import { endRun } from '../../run/ending.ts';
import { runOut } from '../../run/fair.ts';
import type { Launcher, Run } from '../../run/run.ts';
import { outsideGuest } from './sandbox/guest.ts';
import { openSandbox } from './sandbox/index.ts';
import type { ControllerCode } from './define.ts';
import { resolveKind } from './kind-names.ts';
import { programInFile, programOf } from './load.ts';
import { mailboxComponent } from './mailbox.ts';
import { ControllerRun, type Hosting } from './run.ts';

export interface ControllerOptions {
  /** For a scenario whose controller is `IN_CODE`. */
  readonly code?: ControllerCode;
  /** The user's own. */
  readonly properties?: readonly Property[];
  /** They carry the logic of the user's webhooks. */
  readonly policies?: PolicyChanges;
  /** Real milliseconds that the code may take between two waits. */
  readonly hangAfter?: number;
  /** Each message comes once. */
  onWarning?(message: string): void;
}

const HANG_AFTER = 10_000;

function configOf(scenario: Scenario, { program }: Hosting, policies?: PolicyChanges): Config {
  const config = assemble(scenario, policies);
  const cached = new Set(program.cached.flatMap((name) => resolveKind(name, scenario) ?? []));
  const components = new Map([...config.components, [USER_CONTROLLER, mailboxComponent([...cached])]]);
  return Object.freeze({ ...config, components });
}

async function undisturbed(config: Config, hosting: Hosting): Promise<Run | undefined> {
  const run = new ControllerRun(createWorld(config), [sameEndState as Property], hosting);
  return (await endRun(run)) === 'rest' ? run : undefined;
}

/** The first has had all the time that a run gets before it is called stuck. The second has other random numbers. */
async function baselinesOf(config: Config, hosting: Hosting): Promise<EndState[]> {
  const first = await undisturbed(config, hosting);
  const second = first && (await undisturbed(config, { ...hosting, seed: hosting.seed + 1 }));
  if (!second) return [];
  const afterResync = async (): Promise<EndState | undefined> => {
    await first.apply(RESYNC);
    return (await runOut(first)) === 'rest' ? endStateOf(first.world) : undefined;
  };
  const waited = await afterResync();
  const resynced = waited && (await afterResync());
  return resynced ? [waited, endStateOf(second.world), resynced] : [];
}

/** Nodes are made up before any code has run, so they know nothing of the pods that it makes. */
function warnOfWaitingPods({ store, config }: World, { warn }: Hosting): void {
  if (!config.scenario.objects.some((each) => each.kind === 'Node' && each.metadata.annotations?.[Annotation.assumed]))
    return;
  for (const { metadata, status } of (store.tables.get('Pod')?.objects.values() ?? []) as Iterable<Pod>) {
    const refusal = status?.conditions?.find(({ reason }) => reason === 'Unschedulable');
    if (!refusal) continue;
    return warn(
      `even without faults, pod ${metadata.name} fits none of the assumed nodes (${refusal.message}); ` +
        'give --nodes and --node-size, or add your Nodes',
    );
  }
}

/** Two undisturbed runs must be alike. */
async function vet(config: Config, hosting: Hosting): Promise<void> {
  const first = await undisturbed(config, hosting);
  const second = first && (await undisturbed(config, hosting));
  if (!second) return;
  warnOfWaitingPods(first.world, hosting);
  const step = first.history.findIndex((action, index) => !sameAction(action, second.history[index] ?? RESYNC));
  const { subject = 'the end', verb = '' } = first.history[step] ?? {};
  if (step < 0) return;
  throw new InputError(
    `the controller behaves differently on replay: two runs with the same schedule part at step ${step + 1} (${verb} ${subject}). ` +
      'It keeps state that a restart does not wipe, such as a variable outside its function, or reads something outside the model',
    { file: hosting.program.name },
  );
}

export async function controllerLauncher(file: string, options: ControllerOptions): Promise<Launcher> {
  const { code, properties: own = [], hangAfter: patience = HANG_AFTER } = options;
  if (file === IN_CODE && !code)
    throw new InputError(
      'the trace was made with a controller given in code: name its file with --controller, or pass it to replay()',
    );
  openSandbox();
  const program = await (code ? programOf(code) : programInFile(file, patience));
  const warned = new Set<string>();
  const warn = (message: string): void => {
    if (addIfNew(warned, message)) outsideGuest(() => options.onWarning?.(message));
  };
  const hosting: Hosting = { program, patience, warn, seed: 0 };
  let vetted: Promise<void> | undefined;

  return (scenario) => {
    // A shrunk scenario may have lost the last object of a kind.
    const unknown = vetted ? undefined : program.cached.find((name) => !resolveKind(name, scenario));
    if (unknown !== undefined) warn(`the controller watches ${unknown}, but the input has no such kind`);
    const config = configOf(scenario, hosting, options.policies);
    const checked = [...properties, ...own].filter(({ id }) => scenario.properties.includes(id));
    const compares = scenario.properties.includes(sameEndState.id);
    let baselines: Promise<EndState[]> | undefined;
    return async (observer) => {
      await (vetted ??= vet(config, hosting));
      const expected = compares && (await (baselines ??= baselinesOf(config, hosting)));
      const run = new ControllerRun(createWorld(config), checked, hosting, observer);
      if (expected) expectEndStates(run.world, expected);
      return run;
    };
  };
}
