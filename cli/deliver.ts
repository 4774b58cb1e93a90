// Hands a check's result to the user: the traces to their files, and the report to standard output.
import { saveTraces } from '../check/trace-files.ts';
import type { Loaded } from '../manifests/input.ts';
import { checkJson } from '../report/check-json.ts';
import { type CheckReport, type Failure, replayCommand } from '../report/check-report.ts';
import { checkText } from '../report/check-text.ts';
import type { CheckResult } from '../report/result.ts';
import type { Story } from '../report/story.ts';
import { jsonText, printable } from '../report/terminal.ts';
import type { CHECK_FORMATS } from './flags.ts';
import { Exit, type Io, print, warn } from './io.ts';
import { packageVersion } from './package.ts';

export interface ReportFlags {
  readonly format: (typeof CHECK_FORMATS)[number];
  readonly verbose?: boolean;
}

export interface Delivery extends ReportFlags {
  readonly loaded: Loaded;
  readonly result: CheckResult;
  /** The folder for traces. */
  readonly out: string;
  stories(): Promise<readonly Story[]>;
}

export const VERDICT_EXITS = { pass: Exit.ok, violation: Exit.violation, inconclusive: Exit.undecided };

async function documentFor(
  format: 'markdown' | 'junit' | 'sarif',
  report: CheckReport,
  stories: readonly Story[],
  verbose: boolean,
): Promise<string> {
  if (format === 'markdown')
    return (await import('../report/markdown/check.ts')).checkMarkdown(report, stories, verbose);
  if (format === 'junit') return (await import('../report/junit.ts')).checkJunit(report, stories, verbose);
  const { checkSarif } = await import('../report/sarif.ts');
  return jsonText(checkSarif(report, stories, { version: packageVersion(), root: process.cwd() }));
}

/** A line for each finding, and one for its trace. */
export function briefly(failures: readonly Failure[]): string[] {
  return failures.flatMap(({ trace: { finding, scenario }, path }) => [
    printable(`${finding.accepted ? 'Accepted:' : '✗'} ${finding.property}  ${finding.message}`),
    ...(path === undefined ? [] : [`  Replay: ${replayCommand(path, scenario.controller)}`]),
  ]);
}

export function savedFailures({ traces }: CheckResult, folder: string, io: Io): Failure[] {
  const paths = saveTraces(folder, traces, (message) => warn(io, message));
  return traces.map((trace, index) => ({ trace, path: paths[index] }));
}

export async function deliver(delivery: Delivery, io: Io): Promise<Exit> {
  const { loaded, result, out, format, verbose = false } = delivery;
  const report: CheckReport = { loaded, result, failures: savedFailures(result, out, io) };
  let isTold = false;
  try {
    if (format === 'json') {
      io.stdout.write(jsonText(checkJson(report)));
    } else {
      const stories = await delivery.stories();
      if (format === 'text') print(io.stdout, (terminal) => checkText(terminal, report, stories, verbose));
      else io.stdout.write(await documentFor(format, report, stories, verbose));
    }
    isTold = !(await io.stdout.failure?.());
  } finally {
    if (!isTold) {
      warn(io, `the report did not reach standard output whole. Its verdict: ${result.verdict}.`);
      print(io.stderr, () => briefly(report.failures));
    }
  }
  return VERDICT_EXITS[result.verdict];
}
