// Hands a check's result to the user: the traces to their files, and the report to standard output.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { saveTraces } from '../check/trace-files.ts';
import type { InputError } from '../manifests/input-error.ts';
import type { Loaded } from '../manifests/input.ts';
import { checkJson } from '../report/check-json.ts';
import { type CheckReport, type Failure, replayCommand } from '../report/check-report.ts';
import { checkText } from '../report/check-text.ts';
import type { CheckResult } from '../report/result.ts';
import type { Story } from '../report/story.ts';
import { jsonText, printable } from '../report/terminal.ts';
import type { Launcher } from '../run/run.ts';
import type { CHECK_FORMATS, ReportFile } from './flags.ts';
import { Exit, type Io, type Output, print, reasonOf, warn } from './io.ts';
import { packagePath, packageVersion } from './package.ts';

export interface ReportFlags {
  readonly format: (typeof CHECK_FORMATS)[number];
  readonly report?: readonly ReportFile[];
  readonly verbose?: boolean;
}

export interface Delivery extends ReportFlags {
  readonly loaded: Loaded;
  readonly result: CheckResult;
  /** The folder for traces. */
  readonly out: string;
  /** Replays the traces, for a page. */
  readonly launcher: Launcher | undefined;
  stories(): Promise<readonly Story[]>;
}

export const VERDICT_EXITS = { pass: Exit.ok, violation: Exit.violation, inconclusive: Exit.undecided };

async function writeReport(
  format: ReportFlags['format'],
  output: Output,
  report: CheckReport,
  { stories: tell, launcher, verbose = false }: Delivery,
): Promise<void> {
  if (format === 'json') return output.write(jsonText(checkJson(report)));
  const stories = await tell();
  if (format === 'text') return print(output, (terminal) => checkText(terminal, report, stories, verbose));
  if (format === 'markdown')
    return output.write((await import('../report/markdown/check.ts')).checkMarkdown(report, stories, verbose));
  if (format === 'html')
    return output.write(
      await (await import('../report/html/index.ts')).checkPage(report, stories, packagePath, launcher),
    );
  if (format === 'junit')
    return output.write((await import('../report/junit.ts')).checkJunit(report, stories, verbose));
  const { checkSarif } = await import('../report/sarif.ts');
  output.write(jsonText(checkSarif(report, stories, { version: packageVersion(), root: process.cwd() })));
}

function saveReport(file: string, text: string, io: Io): boolean {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    return true;
  } catch (error) {
    warn(io, `${file} cannot be written: ${reasonOf(error)}`);
    return false;
  }
}

/** Gives whether all were written. */
async function saveReports(report: CheckReport, delivery: Delivery, io: Io): Promise<boolean> {
  let areSaved = true;
  for (const { format, file } of delivery.report ?? []) {
    let text = '';
    await writeReport(format, { write: (part) => (text += part), color: false, columns: undefined }, report, delivery);
    if (!saveReport(file, text, io)) areSaved = false;
  }
  return areSaved;
}

/** In each format that was asked for, so that no report of an earlier check stays in its place. Text goes to standard error. */
export async function deliverRefusal(error: InputError, { format, report = [] }: ReportFlags, io: Io): Promise<void> {
  const documentIn = async (wanted: ReportFlags['format']): Promise<string> => {
    if (wanted === 'html') return (await import('../report/html/index.ts')).errorsPage(error.all, packagePath);
    const { refusalDocument } = await import('../report/refused-input.ts');
    return refusalDocument(wanted, error, { version: packageVersion(), root: process.cwd() });
  };
  if (format !== 'text') io.stdout.write(await documentIn(format));
  for (const each of report) saveReport(each.file, await documentIn(each.format), io);
}

/** A line for each finding, and one for its trace. */
export function briefly(failures: readonly Failure[]): string[] {
  return failures.flatMap(({ trace: { finding, scenario }, path }) => [
    printable(`${finding.accepted ? 'Accepted:' : '✗'} ${finding.property}  ${finding.message}`),
    ...(path === undefined ? [] : [`  Replay: ${replayCommand(path, scenario)}`]),
  ]);
}

export function savedFailures({ traces }: CheckResult, folder: string, io: Io): Failure[] {
  const paths = saveTraces(folder, traces, (message) => warn(io, message));
  return traces.map((trace, index) => ({ trace, path: paths[index] }));
}

export async function deliver(delivery: Delivery, io: Io): Promise<Exit> {
  const { loaded, result, out, format } = delivery;
  let stories: Promise<readonly Story[]> | undefined;
  const once: Delivery = { ...delivery, stories: () => (stories ??= delivery.stories()) };
  const report: CheckReport = { loaded, result, failures: savedFailures(result, out, io) };
  let isTold = false;
  try {
    await writeReport(format, io.stdout, report, once);
    isTold = !(await io.stdout.failure?.());
  } finally {
    if (!isTold) {
      warn(io, `the report did not reach standard output whole. Its verdict: ${result.verdict}.`);
      print(io.stderr, () => briefly(report.failures));
    }
  }
  const areSaved = await saveReports(report, once, io);
  return result.verdict === 'pass' && !areSaved ? Exit.undecided : VERDICT_EXITS[result.verdict];
}
