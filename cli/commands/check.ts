import { checkLoaded } from '../../api/check.ts';
import { launcherFor } from '../../api/launcher.ts';
import { tellStories } from '../../api/stories.ts';
import { checkJson } from '../../report/check-json.ts';
import { checkText } from '../../report/check-text.ts';
import type { CheckReport, Failure } from '../../report/check-report.ts';
import type { Story } from '../../report/story.ts';
import { jsonText } from '../../report/terminal.ts';
import type { Trace } from '../../traces/trace.ts';
import type { CHECK_FORMATS, ScenarioFlags } from '../flags.ts';
import { loadInput } from '../input.ts';
import { Exit, type Io, print, reasonOf, warn } from '../io.ts';
import { packageVersion } from '../package.ts';
import { ProgressLine } from '../progress.ts';
import { DEFAULT_OUT, tracePaths, writeTrace } from '../../api/trace-files.ts';

export interface CheckFlags extends ScenarioFlags {
  readonly format: (typeof CHECK_FORMATS)[number];
  readonly verbose?: boolean;
}

const EXITS = { pass: Exit.ok, violation: Exit.violation, inconclusive: Exit.undecided };

/** Gives each trace's path, or nothing for one that could not be written: its finding is worth no less. */
function save(traces: readonly Trace[], folder: string, io: Io): (string | undefined)[] {
  const paths = tracePaths(
    folder,
    traces.map(({ finding }) => finding),
  );
  return traces.map((trace, index) => {
    const path = paths[index] ?? '';
    try {
      writeTrace(path, trace);
      return path;
    } catch (error) {
      warn(io, `cannot save ${path}: ${reasonOf(error)}. Name another folder with --out.`);
      return undefined;
    }
  });
}

async function documentFor(
  format: 'markdown' | 'junit' | 'sarif',
  report: CheckReport,
  stories: readonly Story[],
  verbose: boolean,
): Promise<string> {
  if (format === 'markdown')
    return (await import('../../report/markdown/check.ts')).checkMarkdown(report, stories, verbose);
  if (format === 'junit') return (await import('../../report/junit.ts')).checkJunit(report, stories, verbose);
  const { checkSarif } = await import('../../report/sarif.ts');
  return jsonText(checkSarif(report, stories, { version: packageVersion(), root: process.cwd() }));
}

export async function check(inputs: readonly string[], flags: CheckFlags, io: Io): Promise<Exit> {
  const loaded = loadInput(inputs, flags);
  const progress = new ProgressLine(io.stderr);
  const onWarning = (message: string): void => {
    progress.clear();
    warn(io, message);
  };
  const launcher = await launcherFor(loaded.scenario, { onWarning });
  const result = await checkLoaded(loaded, {
    launcher,
    portable: true,
    signal: io.catchInterrupt(),
    onProgress: (update) => progress.update(update),
    onWarning,
  }).finally(() => progress.clear());

  const paths = save(result.traces, loaded.search.out ?? DEFAULT_OUT, io);
  const failures = result.traces.map((trace, index): Failure => ({ trace, path: paths[index] }));
  const report: CheckReport = { loaded, result, failures };
  if (flags.format === 'json') {
    io.stdout.write(jsonText(checkJson(report)));
  } else {
    const stories = await tellStories(result.traces, launcher, onWarning);
    const { format, verbose = false } = flags;
    if (format === 'text') print(io.stdout, (terminal) => checkText(terminal, report, stories, verbose));
    else io.stdout.write(await documentFor(format, report, stories, verbose));
  }
  return EXITS[result.verdict];
}
