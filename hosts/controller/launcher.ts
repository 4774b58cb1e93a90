// Starts runs that have the user's controller in them, whichever host it has.
import { specsAsGiven } from '../../invariants/assumptions.ts';
import { clusterProperties, properties } from '../../invariants/index.ts';
import type { Property } from '../../invariants/property.ts';
import { childrenMatchSpec, nothingOutlivesOwner } from '../../invariants/user-controller/children.ts';
import { isCustom } from '../../invariants/user-controller/end-state.ts';
import { intent } from '../../invariants/user-controller/intent.ts';
import { sameEndState } from '../../invariants/user-controller/same-end-state.ts';
import { describeId } from '../../invariants/wording.ts';
import { InputError } from '../../manifests/input-error.ts';
import { assemble, createWorld } from '../../model/assembly.ts';
import { sameAction } from '../../model/client/actions.ts';
import { replicaNames } from '../../model/client/user-controller.ts';
import type { PolicyChanges } from '../../model/environment/policies.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import type { Config, World } from '../../model/environment/world.ts';
import { Annotation } from '../../model/objects/annotations.ts';
import { idOf } from '../../model/objects/kinds.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { RESYNC } from '../../model/transitions.ts';
import { endRun } from '../../run/ending.ts';
import type { Outcome } from '../../run/fair.ts';
import { redact } from '../../run/redaction.ts';
import type { Launcher } from '../../run/run.ts';
import { type Host, LEAST_STEP_COST } from '../host.ts';
import type { Hosting } from './hosting.ts';
import { resolveKind } from './kind-names.ts';
import { mailboxComponent } from './mailbox.ts';
import { type MockService, serveWithMocks } from './mocks.ts';
import { References } from './references.ts';
import { ControllerRun } from './run.ts';

export interface HostedOptions {
  /** The user's own. */
  readonly properties?: readonly Property[];
  /** They carry the logic of the user's webhooks. */
  readonly policies?: PolicyChanges;
  readonly services?: readonly MockService[];
  /** Each message comes once. */
  onWarning?(message: string): void;
}

/** Nobody says when a run is done with, and its processes hold memory. No caller goes back further than this. */
const OPEN_RUNS = 6;
const COMPARING: readonly Property[] = [sameEndState, childrenMatchSpec, nothingOutlivesOwner];

function configOf(scenario: Scenario, { host }: Hosting, policies?: PolicyChanges): Config {
  const config = assemble(scenario, policies);
  const cached = [...new Set(host.cached.flatMap((name) => resolveKind(name, scenario) ?? []))];
  const replicas = replicaNames(config.settings).map((name) => [name, mailboxComponent(name, cached)] as const);
  return Object.freeze({ ...config, components: new Map([...config.components, ...replicas]), serve: serveWithMocks });
}

async function undisturbed(config: Config, hosting: Hosting): Promise<{ run: ControllerRun; outcome: Outcome }> {
  const run = new ControllerRun(createWorld(config), [], hosting);
  return { run, outcome: await endRun(run).finally(() => run.close()) };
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

/** A built-in object may well be applied before the webhook that would deny it, as the operator's own are. */
function tellDenials({ denials, world }: ControllerRun, { host, warn }: Hosting): void {
  for (const { object, message, isCertain } of denials) {
    const cause = redact(`${describeId(idOf(object))} of the input: ${message}`, world.config.scenario);
    if (isCertain && isCustom(object))
      throw new InputError(`its own webhook denies ${cause}. Mend the object, or apply it in a later step`, {
        file: host.name,
      });
    warn(`the controller's own webhook may deny ${cause}; it is checked all the same`);
  }
}

/** The undisturbed run shows what is wrong with the input, and two such runs must be alike. */
async function vet(config: Config, hosting: Hosting): Promise<void> {
  const first = await undisturbed(config, hosting);
  tellDenials(first.run, hosting);
  if (first.outcome !== 'rest') return;
  warnOfWaitingPods(first.run.world, hosting);
  const second = hosting.host.isDeterministic ? await undisturbed(config, hosting) : undefined;
  if (second?.outcome !== 'rest') return;
  const step = first.run.history.findIndex((action, index) => !sameAction(action, second.run.history[index] ?? RESYNC));
  const { subject = 'the end', verb = '' } = first.run.history[step] ?? {};
  if (step < 0) return;
  throw new InputError(
    `the controller behaves differently on replay: two runs with the same schedule part at step ${step + 1} (${verb} ${subject}). ` +
      'It keeps state that a restart does not wipe, such as a variable outside its function, or reads something outside the model',
    { file: hosting.host.name },
  );
}

/** An edit that the search made up may ask for more than the cluster has, or for a class that does not exist. */
function withGivenSpecs(property: Property): Property {
  const isGoal = clusterProperties.includes(property) && (property.atRest ?? property.atHold) !== undefined;
  return isGoal ? { ...property, assumes: [...(property.assumes ?? []), specsAsGiven] } : property;
}

export function hostedLauncher(host: Host, options: HostedOptions): Launcher {
  const { properties: own = [], services: mocks = [], policies } = options;
  const warned = new Set<string>();
  const warn = (message: string): void => {
    if (warned.has(message)) return;
    warned.add(message);
    options.onWarning?.(message);
  };
  const hosting = { host, mocks, warn, seed: 0, stepCost: LEAST_STEP_COST };
  const open: ControllerRun[] = [];
  let vetted: Promise<void> | undefined;
  // The cost is taken once, as later runs differ from thread to thread in what they have loaded.
  const prepare = async (config: Config): Promise<void> => {
    await vet(config, hosting);
    hosting.stepCost = host.stepCost?.() ?? LEAST_STEP_COST;
  };

  return (scenario) => {
    // A shrunk scenario may have lost the last object of a kind.
    const unknown = vetted ? undefined : host.cached.find((name) => !resolveKind(name, scenario));
    if (unknown !== undefined) warn(`the controller watches ${unknown}, but the input has no such kind`);
    const config = configOf(scenario, hosting, policies);
    const named = [...properties, ...own].filter(({ id }) => scenario.properties.includes(id));
    const compares = named.some((property) => COMPARING.includes(property));
    const checked = [...(compares ? [intent] : []), ...named.map(withGivenSpecs)];
    const references = new References(scenario, (each, seed) => {
      const world = createWorld(each === scenario ? config : configOf(each, hosting, policies));
      return new ControllerRun(world, [intent], { ...hosting, seed, warn: () => {} });
    });
    return async (observer) => {
      await (vetted ??= prepare(config));
      const run = new ControllerRun(createWorld(config), checked, hosting, observer);
      if (compares) run.atRest = () => references.compare(run.world);
      if (open.push(run) > OPEN_RUNS) open.shift()?.close();
      return run;
    };
  };
}
