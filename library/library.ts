// `check`, `simulate` and `replay` for tests: each resolves if all is well, and otherwise throws the story.
import { readFileSync } from 'node:fs';
import { InputError } from '../manifests/input-error.ts';
import { textOf } from '../manifests/reading/files.ts';
import { AS_COMMAND, IN_CODE } from '../model/environment/scenario.ts';
import { hashText, nameToken } from '../model/objects/equality.ts';
import { checkText } from '../report/check-text.ts';
import { observeSimulation } from '../report/cluster/simulation.ts';
import { remarksText } from '../report/cluster/text.ts';
import { widest } from '../report/exhaustive.ts';
import { tellStory } from '../report/story.ts';
import { PLAIN, printable } from '../report/terminal.ts';
import { storyText } from '../report/text.ts';
import type { Trace } from '../traces/trace.ts';
import { checkLoaded } from '../check/check.ts';
import { checkGenerated, type Generated } from './generated.ts';
import { launcherFor } from '../check/launcher.ts';
import { clusterOf } from './own-properties.ts';
import { controllerName, hostingOf, load, mockName, pathOf } from './prepare.ts';
import { tellStories } from '../check/stories.ts';
import { DEFAULT_OUT, saveTrace, traceNames } from '../check/trace-files.ts';
import type { CheckOptions, CheckResult, Cluster, Path, ReplayOptions, Scenario } from './types.ts';

/** What `check` throws for a violation, or when it could not decide. Its message is the report. */
export class CheckFailure extends Error {
  override readonly name = 'CheckFailure';
  readonly #result: CheckResult;

  constructor(result: CheckResult) {
    super(`\n${result.report}`);
    this.#result = result;
  }

  /** A getter, so that a test runner does not print the report twice. */
  get result(): CheckResult {
    return this.#result;
  }

  /** Vitest reads getters too, unless there is this. */
  toJSON(): object {
    return { name: this.name, message: this.message, stack: this.stack };
  }
}

/** Many tests share one folder, so a name also tells the trace's content. */
function save(traces: readonly Trace[], folder: string, warn: (message: string) => void): (string | undefined)[] {
  const names = traceNames(traces.map(({ finding }) => finding));
  return traces.map((trace, index) =>
    saveTrace(folder, `${names[index]}.${nameToken(hashText(JSON.stringify(trace)))}`, trace, warn),
  );
}

function needsOf({ scenario, finding }: Trace): string[] {
  const needs = {
    controller: scenario.controller === IN_CODE,
    command: scenario.command,
    mock: scenario.mock === IN_CODE,
    properties: scenario.ownProperties?.includes(finding.property),
    webhooks: scenario.ownWebhooks,
  };
  return Object.entries(needs).flatMap(([name, needed]) => (needed ? name : []));
}

type Hosting = ReturnType<typeof hostingOf>;

async function withHosting<T>(options: ReplayOptions, use: (hosting: Hosting) => Promise<T>): Promise<T> {
  const done = new AbortController();
  try {
    return await use({ ...hostingOf(options), done: done.signal });
  } finally {
    done.abort();
  }
}

async function searched(options: CheckOptions, hosting: Hosting): Promise<Generated> {
  if (options.generate) return checkGenerated(options, options.generate, (scenario) => launcherFor(scenario, hosting));
  const loaded = load(options);
  const launcher = await launcherFor(loaded.scenario, hosting);
  const portable = !hosting.code && !hosting.mocks && !hosting.properties?.length && !hosting.policies;
  return { loaded, launcher, result: await checkLoaded(loaded, { launcher, portable, onWarning: hosting.onWarning }) };
}

/**
 * Explores a scenario's interleavings and faults, and shrinks and saves each failure.
 *
 * @example await check({ files: 'deploy/', controller: 'src/main.ts', steps: ['delete web/shop'] });
 * @throws {@link CheckFailure} with the story and the seed, unless the verdict is a pass.
 * @throws {@link InputError} for bad input, and for a controller that hangs or differs on replay.
 */
export async function check(options: CheckOptions): Promise<CheckResult> {
  return withHosting(options, (hosting) => checkWith(options, hosting));
}

async function checkWith(options: CheckOptions, hosting: Hosting): Promise<CheckResult> {
  const { loaded, launcher, result, failing } = await searched(options, hosting);
  const { onWarning } = hosting;
  const paths = options.out === false ? [] : save(result.traces, loaded.search.out ?? DEFAULT_OUT, onWarning);
  const saved = result.traces.map((trace, index) => ({ trace, path: paths[index], needs: needsOf(trace) }));
  // The command line cannot replay what needs the user's values.
  const failures = saved.map(({ trace, path, needs }) => ({ trace, path: needs.length > 0 ? undefined : path }));
  const stories = await tellStories(result.traces, launcher, onWarning);
  const report = [
    ...checkText(PLAIN, { loaded, result, failures }, stories, options.verbose ?? false),
    ...(failing ? [printable(`Shrunk case: ${JSON.stringify(failing)}`)] : []),
    ...saved.flatMap(({ path, needs }) =>
      path
        ? `To keep as a test: await replay(${JSON.stringify(path)}${needs.length > 0 ? `, { ${needs.join(', ')} }` : ''});`
        : [],
    ),
  ];
  const { verdict, seed, runs, undecided, steps } = result;
  const summary: CheckResult = {
    verdict,
    seed,
    runs,
    undecided,
    steps,
    case: failing,
    report: report.join('\n'),
    ...(result.exhaustive && {
      states: result.exhaustive.states,
      complete: result.exhaustive.complete,
      covered: widest(result.exhaustive),
    }),
    exercised: Object.fromEntries(result.properties.map(({ id, exercised }) => [id, exercised])),
    coverage: result.coverage,
    excused: result.excused,
    availability: result.availability ?? [],
    violations: saved.flatMap(({ trace: { finding }, path }) =>
      finding.accepted
        ? []
        : { property: finding.property, message: finding.message, length: finding.length, trace: path },
    ),
    unmodelled: loaded.unmodelled.map(({ object, field }) => ({ object, field })),
  };
  if (verdict !== 'pass') throw new CheckFailure(summary);
  return summary;
}

/**
 * One fair run without faults, which settles before each step and at the end. Gives the cluster at rest.
 *
 * @throws if the cluster never rests, the controller crashes, or a step fails.
 */
export async function simulate(options: Scenario): Promise<Cluster> {
  const { scenario } = load(options);
  const simulation = await withHosting(options, async (hosting) =>
    observeSimulation(scenario, undefined, await launcherFor(scenario, hosting)),
  );
  const { outcome, crashes, failedOperations, world } = simulation;
  if (outcome === 'rest' && crashes.length + failedOperations.length === 0) return clusterOf(world);
  throw new Error(`\n${remarksText(PLAIN, simulation).join('\n')}`);
}

function read(path: string): string {
  try {
    return textOf(readFileSync(path));
  } catch (error) {
    throw new InputError(`cannot read the trace: ${(error as NodeJS.ErrnoException).code}`, { file: path });
  }
}

/**
 * Runs a saved trace against today's code, as a regression test. Routine steps that no longer apply are skipped.
 *
 * @example test('survives a crash after the delete', () => replay('traces/resize.json', { controller }));
 * @throws with the story if any property fails, or if one of the trace's faults or edits can no longer happen.
 */
export async function replay(trace: Path, options: ReplayOptions = {}): Promise<void> {
  const path = pathOf(trace);
  const { parseTrace } = await import('../traces/read-trace.ts');
  const saved = parseTrace(
    read(path),
    path,
    options.properties?.map(({ name }) => name),
  );
  const scenario = {
    ...saved.scenario,
    controller: options.command === undefined ? (controllerName(options) ?? saved.scenario.controller) : AS_COMMAND,
    // A trace may come from anyone.
    command: options.command,
    mock: mockName(options) ?? saved.scenario.mock,
  };
  const story = await withHosting(options, async (hosting) =>
    tellStory({ ...saved, scenario }, { launcher: await launcherFor(scenario, hosting) }),
  );
  if (story.verdict === 'passes' && story.others.every(({ accepted }) => accepted)) return;
  throw new Error(`\n${storyText(PLAIN, story, { verbose: options.verbose ?? false }).join('\n')}`);
}
