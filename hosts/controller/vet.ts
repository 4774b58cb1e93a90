// What undisturbed runs show before a search begins: what is wrong with the input, or with the code as a subject.
import { isCustom } from '../../invariants/user-controller/end-state.ts';
import { describeId } from '../../invariants/wording.ts';
import { InputError } from '../../manifests/input-error.ts';
import { createWorld } from '../../model/assembly.ts';
import { sameAction } from '../../model/client/actions.ts';
import { lastingOf } from '../../model/client/user-controller.ts';
import type { Config, World } from '../../model/environment/world.ts';
import { Annotation } from '../../model/objects/annotations.ts';
import { idOf, kindOf } from '../../model/objects/kinds.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { RESYNC } from '../../model/transitions.ts';
import { endRun } from '../../run/ending.ts';
import type { Outcome } from '../../run/fair.ts';
import { redact } from '../../run/redaction.ts';
import type { Hosting } from './hosting.ts';
import { ControllerRun } from './run.ts';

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

/** It may have got stuck in its start-up, after which every run would pass. */
function warnOfUnreadResources(world: World, { warn }: Hosting): void {
  const kinds = new Set(world.config.scenario.objects.filter(isCustom).map(kindOf));
  if (kinds.size > 0 && ![...kinds].some((kind) => lastingOf(world).kindsRead.has(kind)))
    warn(`even without faults, the controller reads none of the input's custom resources (${[...kinds].join(', ')})`);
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

/** @throws an `InputError` unless two undisturbed runs are alike. */
export async function vet(config: Config, hosting: Hosting): Promise<void> {
  const first = await undisturbed(config, hosting);
  tellDenials(first.run, hosting);
  if (first.outcome !== 'rest') return;
  warnOfWaitingPods(first.run.world, hosting);
  warnOfUnreadResources(first.run.world, hosting);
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
