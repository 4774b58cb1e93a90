// What can be known of a real replay from the model alone: the script, or why there can be none.
import { JUDGED_RELEASES } from '../../model/releases/numbers.ts';
import { CONTROLLER_MANAGER } from '../../model/controllers/manager.ts';
import { electsLeaders, LEADER_PAUSE } from '../../model/environment/election/settings.ts';
import { staleApiServer } from '../../model/environment/faults/stale-apiserver.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import type { Settings } from '../../model/objects/settings.ts';
import { formatDuration, SECOND } from '../../model/objects/time.ts';
import { replayTrace } from '../../traces/replay.ts';
import type { Trace } from '../../traces/trace.ts';
import { JUDGED } from './judge.ts';
import { Obstacle } from './obstacle.ts';
import { type CueOf, type Script, writeScript } from './script.ts';

export interface Plan extends Script {
  readonly trace: Trace;
  readonly notes: readonly string[];
}

/** Periods that a flag can shorten. The grace period leaves a busy machine room for its heartbeats. */
const SHORTENED: Settings = {
  'node-monitor-grace-period': '15s',
  'default-not-ready-toleration-seconds': '10',
  'default-unreachable-toleration-seconds': '10',
};
const WORTH_SHORTENING = 20 * SECOND;

const edited = (trace: Trace, change: Partial<Scenario>): Trace => ({
  ...trace,
  scenario: { ...trace.scenario, ...change },
});

export function describeWait({ duration, actors }: CueOf<'wait'>): string {
  return `${formatDuration(duration)} for ${actors.join(' and ')}`;
}

function neededWaits({ cues }: Script): CueOf<'wait'>[] {
  return cues.filter((cue) => cue.type === 'wait').filter((wait) => wait.matters === 'yes');
}

function timeNeeded(script: Script): number {
  return neededWaits(script).reduce((sum, wait) => sum + wait.duration, 0);
}

/** The binaries have a defect only if the model of their release fails without it. */
async function withoutDefects(trace: Trace): Promise<Trace> {
  const { bugs, kubernetes } = trace.scenario;
  if (bugs.length === 0) return trace;
  const fails = async (release: string): Promise<boolean> =>
    (await replayTrace(edited(trace, { bugs: [], kubernetes: release }))).verdict === 'reproduced';
  const stock = edited(trace, { bugs: [] });
  if (await fails(kubernetes)) return stock;

  const own = await replayTrace(trace);
  const other = await replayTrace(stock);
  const parting = own.steps.findIndex((step, index) => !sameFacts(step.facts, other.steps[index]?.facts));
  let hint = '';
  // The oldest, as later ones lengthened a timer before they mended it, and a real run must wait that out.
  for (const release of JUDGED_RELEASES)
    if (!hint && (await fails(release)))
      hint = `; ${release} has it, so check with --kubernetes ${release} and replay that trace`;
  throw new Obstacle(
    parting < 0 ? trace.finding.length : parting,
    `it needs the bug ${bugs.join(' and ')}, which Kubernetes ${kubernetes} does not have${hint}`,
  );
}

function sameFacts(a: readonly { type: string }[], b: readonly { type: string }[] | undefined): boolean {
  return String(a.map(({ type }) => type)) === String(b?.map(({ type }) => type));
}

const outcomeOf = ({ replay }: Script): string => `${replay.verdict} ${replay.finding?.cause}`;

/** Shorter periods are taken only if the model fails in the same way with them. */
async function shortened(plan: Plan): Promise<Plan> {
  if (timeNeeded(plan) < WORTH_SHORTENING) return plan;
  const trace = edited(plan.trace, { settings: { ...plan.trace.scenario.settings, ...SHORTENED } });
  const script = await writeScript(trace, true);
  if (outcomeOf(script) !== outcomeOf(plan) || timeNeeded(script) >= timeNeeded(plan)) return plan;
  const flags = Object.entries(SHORTENED).map(([name, value]) => `--${name}=${value}`);
  return {
    ...script,
    trace,
    notes: [...plan.notes, `Ran with ${flags.join(' ')}, with which the model ends in the same way.`],
  };
}

/** The real control plane has one replica of each program, behind a proxy that ends every watch with 410. */
function refuseReplicas({ scenario, actions }: Trace): void {
  const index = actions.findIndex(
    ({ actor, verb, choice }) =>
      verb === LEADER_PAUSE ||
      (verb === 'watch-break' && choice === 'dropped') ||
      ([SCHEDULER, CONTROLLER_MANAGER].includes(actor) &&
        (verb === staleApiServer.id || (verb === 'restart' && electsLeaders(scenario)))),
  );
  if (index >= 0) throw new Obstacle(index + 1, 'it needs a standby, a lagging API server or a watch that resumes');
}

/** Throws an `Obstacle` for a trace that no real run can follow or judge. */
export async function planReplay(given: Trace, maxWait: number): Promise<Plan> {
  const trace = await withoutDefects(given);
  const { property, length } = trace.finding;
  if (!JUDGED.has(property))
    throw new Obstacle(length, `${property} is judged on what only the model can see, such as a component's memory`);
  refuseReplicas(trace);
  const script = await writeScript(trace);
  const { divergence, verdict } = script.replay;
  if (divergence) throw new Obstacle(divergence.step, `the model no longer follows the trace: ${divergence.reason}`);
  const notes = verdict === 'reproduced' ? [] : ['The model does not fail on this trace.'];
  const plan = await shortened({ ...script, trace, notes });
  const tooLong = neededWaits(plan).find((wait) => wait.duration > maxWait);
  if (tooLong) throw tooLongToWait(tooLong, maxWait);
  return plan;
}

export function tooLongToWait(wait: CueOf<'wait'>, maxWait: number): Obstacle {
  return new Obstacle(wait.step, `it takes ${describeWait(wait)}, and --max-wait is ${formatDuration(maxWait)}`);
}
