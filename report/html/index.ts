// A trace, or a whole check, as one self-contained page.
import { describeId } from '../../invariants/wording.ts';
import type { InputError } from '../../manifests/input-error.ts';
import type { Launcher } from '../../run/run.ts';
import type { ReplayOptions } from '../../traces/replay.ts';
import type { Trace } from '../../traces/trace.ts';
import type { CheckReport } from '../check-report.ts';
import type { Story } from '../story.ts';
import { buildAssets, PAGE_SOURCES } from './assets.ts';
import { dataMarkup, htmlDocument, traceMarkup } from './document.ts';
import { checkOverview, errorsSection, overviewOf } from './overview.ts';
import { record } from './record.ts';

/** Finds one of the package's own files. */
type PackagePath = (path: string) => string;

/** Once a check's traces hold this many characters, further findings are told in short only. */
const LARGEST_PAGE = 20e6;

export async function tracePage(
  trace: Trace,
  packagePath: PackagePath,
  options: ReplayOptions = {},
): Promise<{ story: Story; html: string }> {
  const assets = await buildAssets(packagePath(PAGE_SOURCES));
  const { story, data } = await record(trace, options);
  const { property, object } = story.finding;
  const title = `${property}${object ? ` in ${describeId(object)}` : ''}`;
  return { story, html: htmlDocument(title, traceMarkup(story) + dataMarkup(data), assets) };
}

/** `stories` are those of the report's failures. Without a `launcher`, the page cannot step through them. */
export async function checkPage(
  report: CheckReport,
  stories: readonly Story[],
  packagePath: PackagePath,
  launcher: Launcher | undefined,
): Promise<string> {
  let templates = '';
  const hasTrace: boolean[] = [];
  for (const [index, { trace }] of report.failures.entries()) {
    if (!launcher || !stories[index]?.steps.length || templates.length > LARGEST_PAGE) continue;
    const { story, data } = await record(trace, { launcher });
    templates += `<template id="finding-${index + 1}">${traceMarkup(story, true)}</template>\n`;
    templates += dataMarkup(data, `data-${index + 1}`);
    hasTrace[index] = true;
  }
  const body = `${checkOverview(report, stories, hasTrace)}\n<div id="trace"></div>\n${templates}`;
  return htmlDocument(`check: ${report.result.verdict}`, body, await buildAssets(packagePath(PAGE_SOURCES)));
}

export async function errorsPage(errors: readonly InputError[], packagePath: PackagePath): Promise<string> {
  const section = errorsSection(errors.map(({ message }) => message));
  const body = `${overviewOf('The input is refused. Nothing was checked.', 'refused', 'bad', [section])}\n<div id="trace"></div>`;
  return htmlDocument('check: refused', body, await buildAssets(packagePath(PAGE_SOURCES)));
}
