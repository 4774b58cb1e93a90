// A check as JUnit XML: a test case for each property, or for each of its failures.
import { describeId } from '../invariants/wording.ts';
import type { InputError } from '../manifests/input-error.ts';
import { type CheckReport, WHY_INCONCLUSIVE } from './check-report.ts';
import { checkText } from './check-text.ts';
import { unmodelledText } from './input-text.ts';
import { locate } from './location.ts';
import { escapeMarkup } from './markup.ts';
import type { Story } from './story.ts';
import { PLAIN } from './terminal.ts';
import { storyText } from './text.ts';

type Attributes = Readonly<Record<string, string | number | undefined>>;

interface Case extends Readonly<{ name: string; file?: string; line?: number }> {
  /** Absent for a pass. */
  readonly outcome?: 'failure' | 'error' | 'skipped';
  readonly message?: string;
  readonly lines?: readonly string[];
}

/** `content` is XML already. */
function element(name: string, attributes: Attributes, content = ''): string {
  const written = Object.entries(attributes)
    .map(([key, value]) => (value === undefined ? '' : ` ${key}="${escapeMarkup(String(value))}"`))
    .join('');
  return content === '' ? `<${name}${written}/>` : `<${name}${written}>${content}</${name}>`;
}

function testCase({ name, file, line, outcome, message, lines = [] }: Case): string {
  const detail = outcome && element(outcome, { message }, lines.map(escapeMarkup).join('\n'));
  return element('testcase', { classname: 'kubeweave', name, file, line }, detail);
}

function propertyCases({ loaded, result, failures }: CheckReport, stories: readonly Story[], verbose: boolean): Case[] {
  const failed = failures.map(({ trace, path }, index): Case => {
    const { property, object, cause, message, accepted } = trace.finding;
    const place = locate(loaded, trace)?.place;
    const story = stories[index];
    return {
      name: `${property}${object ? `: ${describeId(object)}` : ''} (${cause})`,
      ...place,
      outcome: accepted ? 'skipped' : 'failure',
      message: accepted ? `Accepted: ${message}` : message,
      lines: story && storyText(PLAIN, story, { verbose, place, path }),
    };
  });
  const others = result.properties
    .filter(({ id }) => !failures.some(({ trace }) => trace.finding.property === id))
    .map(({ id, exercised }): Case => {
      if (exercised === 0) return { name: id, outcome: 'skipped', message: 'No run had anything to judge.' };
      return result.inconclusive
        ? { name: id, outcome: 'skipped', message: 'The check is inconclusive.' }
        : { name: id };
    });
  return [...failed, ...others];
}

function suiteOf(cases: readonly Case[], elapsedMs: number, output: readonly string[]): string {
  const total = (wanted: Case['outcome']): number => cases.filter(({ outcome }) => outcome === wanted).length;
  const totals = {
    name: 'kubeweave',
    tests: cases.length,
    failures: total('failure'),
    errors: total('error'),
    time: (elapsedMs / 1000).toFixed(3),
  };
  const summary = element('system-out', {}, output.map(escapeMarkup).join('\n'));
  const content = [...cases.map(testCase), summary].map((each) => `\n    ${each}`).join('');
  const suite = element('testsuite', { ...totals, skipped: total('skipped') }, `${content}\n  `);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', totals, `\n  ${suite}\n`)}\n`;
}

export function errorsJunit(errors: readonly InputError[]): string {
  const cases = errors.map(({ message, place }, index): Case => {
    return { name: `input-refused (${index + 1})`, ...place, outcome: 'error', message, lines: [message] };
  });
  return suiteOf(cases, 0, ['The input is refused. Nothing was checked.']);
}

export function checkJunit(report: CheckReport, stories: readonly Story[], verbose: boolean): string {
  const { loaded, result } = report;
  const cases = propertyCases(report, stories, verbose);
  if (result.inconclusive)
    cases.push({ name: 'inconclusive', outcome: 'error', message: WHY_INCONCLUSIVE[result.inconclusive] });
  const lines = unmodelledText(loaded.unmodelled);
  if (lines.length > 0)
    cases.push({ name: 'unmodelled', outcome: 'skipped', message: 'Parts of the input are not modelled.', lines });
  return suiteOf(cases, result.elapsedMs, checkText(PLAIN, report, [], verbose));
}
