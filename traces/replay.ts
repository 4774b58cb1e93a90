// Runs a saved trace again through today's model.
import type { Action } from '../model/client/actions.ts';
import type { Fact } from '../model/client/facts.ts';
import type { World } from '../model/environment/world.ts';
import { fairAction } from '../model/transitions.ts';
import { endRun } from '../run/ending.ts';
import { type Finding, findingKey } from '../run/finding.ts';
import { type Launcher, modelLauncher, type Observer, type Run } from '../run/run.ts';
import { isDisturbance, play, playLoosely } from '../run/schedule.ts';
import { MODEL_VERSION, type Trace } from './trace.ts';

export interface ReplayedStep {
  /** Absent for the boot, which is step 0. */
  readonly action: Action | undefined;
  /** Milliseconds since the start, after the step. */
  readonly time: number;
  readonly facts: readonly Fact[];
}

export interface Divergence {
  /** The step that could not be taken, counting from 1. */
  readonly step: number;
  readonly action: Action;
  readonly reason: string;
}

export interface Replay {
  /** `undecided`: the fair ending ran out of steps. */
  readonly verdict: 'reproduced' | 'passes' | 'diverged' | 'undecided';
  /** The failure, as it happened this time. */
  readonly finding?: Finding;
  /** Other failures met on the way. */
  readonly others: readonly Finding[];
  readonly divergence?: Divergence;
  /** Up to the failure, or to the end. */
  readonly steps: readonly ReplayedStep[];
}

export interface ReplayOptions {
  readonly launcher?: Launcher;
  readonly observer?: Observer;
  /** Skip and fill in routine steps although the model's version is the trace's, as is always done for a user's controller. */
  readonly loose?: boolean;
}

const MAX_FILLED_STEPS = 5000;

function whyNot(world: World, { actor, verb, kind, subject }: Action): string {
  switch (verb) {
    case 'deliver':
    case 'relist': {
      const informer = world.processes.get(actor)?.informers.get(kind);
      if (!informer) return `${actor} has no ${kind} watch`;
      if (verb === 'relist') return `${actor}'s ${kind} watch is not broken`;
      const next = informer.pending[0]?.key;
      return `the next event on ${actor}'s ${kind} watch ${next ? `is for ${next}, not ${subject}` : `should be for ${subject}, and there is none`}`;
    }
    case 'sync':
      return world.workQueues.has(actor) ? `${actor} has not queued ${subject}` : `${actor} is not running`;
    case 'send':
    case 'commit':
      return `${actor} has no request to send for ${subject}`;
    case 'reply':
      return `${actor} awaits no reply for ${subject}`;
    case 'advance':
      return 'no timer is pending';
    case 'do':
      return `"${subject}" is not the user's next operation`;
    default:
      return `${verb} cannot happen to ${subject ?? actor} here`;
  }
}

async function followStrictly(run: Run, trace: Trace): Promise<Divergence | undefined> {
  for (const action of trace.actions) {
    const step = run.history.length + 1;
    const taken = await (trace.finding.kind === 'safety' ? run.apply(action) : play(run, action));
    if (!taken) return { step, action, reason: whyNot(run.world, action) };
    if (taken.choice !== action.choice) {
      return {
        step,
        action,
        reason: `${action.actor} chose ${taken.choice ?? 'nothing'}, where the trace has ${action.choice ?? 'nothing'}`,
      };
    }
  }
  return undefined;
}

/** Routine steps may have come and gone with the model. A fault or an operation must still find its moment. */
async function followAcrossVersions(run: Run, trace: Trace): Promise<Divergence | undefined> {
  for (const action of trace.actions) {
    const step = run.history.length + 1;
    for (let filled = 0; !(await playLoosely(run, action, [])) && isDisturbance(action); filled++) {
      const routine = filled < MAX_FILLED_STEPS ? fairAction(run.world) : undefined;
      if (!routine) return { step, action, reason: whyNot(run.world, action) };
      await run.apply(routine);
    }
  }
  return undefined;
}

export async function replayTrace(trace: Trace, options: ReplayOptions = {}): Promise<Replay> {
  const { scenario } = trace;
  const steps: ReplayedStep[] = [];
  const run = await (options.launcher ?? modelLauncher())(scenario)((world, action) => {
    steps.push({ action, time: world.now - scenario.start, facts: world.facts });
    options.observer?.(world, action);
  });
  const key = findingKey(trace.finding);
  const strict = trace.modelVersion === MODEL_VERSION && !options.loose && scenario.controller === undefined;
  const divergence = await (strict ? followStrictly(run, trace) : followAcrossVersions(run, trace));
  const outcome = divergence ? undefined : await endRun(run, { stop: () => run.findings.has(key) });

  const findings = [...run.findings.values()];
  // Another version may name the cause differently.
  const sameProperty = findings.find(
    ({ property, object }) => property === trace.finding.property && object === trace.finding.object,
  );
  const finding = run.findings.get(key) ?? (strict ? undefined : sameProperty);
  const others = findings.filter((other) => other !== finding);
  if (finding) return { verdict: 'reproduced', finding, others, steps: steps.slice(0, finding.length + 1) };
  if (divergence) return { verdict: 'diverged', divergence, others, steps };
  return { verdict: outcome === 'undecided' ? outcome : 'passes', others, steps };
}
