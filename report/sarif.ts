// A check as SARIF 2.1.0, for code scanning. Each result stands on the line that has to change.
import { createHash } from 'node:crypto';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parsePath } from '../invariants/field-path.ts';
import { properties } from '../invariants/index.ts';
import { describeId } from '../invariants/wording.ts';
import { formatPlace, type InputError, type Place } from '../manifests/input-error.ts';
import type { Loaded, Unmodelled } from '../manifests/input.ts';
import { idOf } from '../model/objects/kinds.ts';
import { findingKey, isInBaseline } from '../run/finding.ts';
import { type CheckReport, type Failure, replayCommand, WHY_INCONCLUSIVE } from './check-report.ts';
import { unmodelledText } from './input-text.ts';
import { locate } from './location.ts';
import type { Story } from './story.ts';
import { templateFinder } from './template-files.ts';
import { printable } from './terminal.ts';

export interface SarifOptions {
  readonly version: string;
  /** The folder that paths start from. */
  readonly root: string;
}

interface Result {
  readonly rule: string;
  readonly level: 'error' | 'warning' | 'note';
  readonly lines: readonly string[];
  readonly place: Place | undefined;
  /** The same from one check to the next, wherever the line has moved. */
  readonly identity: string;
  readonly more?: object;
}

/** GitHub keeps 5,000 results of a run. The notifications still list all that is unmodelled. */
const MOST_UNMODELLED = 1000;

const REFUSED = 'input-refused';

const OWN_RULES = [
  {
    id: REFUSED,
    summary: 'The input cannot be read, or the API server would refuse it.',
    explanation: 'Nothing was checked. The message says what to mend.',
  },
  {
    id: 'inconclusive',
    summary: 'The check could not decide.',
    explanation: 'It found no violation, but that is no pass. The message says why.',
  },
  {
    id: 'unmodelled',
    summary: 'A kind or a field that could change what happens to pods is not modelled.',
    explanation: 'The check ran as if it were not there. With --strict, a pass then becomes inconclusive.',
  },
];

/** In SARIF's plain text, braces mark placeholders and `[text](target)` is a link. */
function message(lines: readonly string[]): { text: string } {
  const text = lines.map(printable).join('\n').replace(/[{}]/g, '$&$&');
  return { text: text.includes('](') ? text.replace(/[\\[\]]/g, '\\$&') : text };
}

function uriOf(file: string, root: string): string {
  const path = relative(root, resolve(root, file));
  const parts = path.split(sep);
  if (parts[0] === '..' || isAbsolute(path)) return pathToFileURL(resolve(root, file)).href;
  return parts.map(encodeURIComponent).join('/');
}

function locationOf({ file, line = 1 }: Place, root: string): object {
  return { physicalLocation: { artifactLocation: { uri: uriOf(file, root) }, region: { startLine: line } } };
}

/**
 * GitHub matches alerts by `primaryLocationLineHash` alone. Left to itself it hashes the text at the line, which piped
 * input lacks and an edit nearby changes.
 */
function fingerprintsOf(identity: string): object {
  const digest = createHash('sha256').update(identity).digest('hex');
  return { primaryLocationLineHash: `${digest.slice(0, 16)}:1`, 'kubeweave/v1': digest };
}

function failureResult(loaded: Loaded, { trace, path }: Failure, story: Story | undefined): Result {
  const { finding } = trace;
  const { place, field } = locate(loaded, trace) ?? {};
  const isKnown = isInBaseline(finding, loaded.scenario);
  const justification = isKnown ? 'The baseline has it.' : 'kubeweave/accept names it.';
  const steps = (story?.passages ?? []).flatMap((passage) =>
    'step' in passage ? `${passage.step.number}. ${passage.step.actor} ${passage.step.text}` : [],
  );
  return {
    rule: finding.property,
    // GitHub does not read suppressions.
    level: finding.accepted ? 'note' : 'error',
    lines: [
      (finding.accepted ? 'Accepted: ' : '') + finding.message,
      ...(story?.staleViews ?? []).map((view) => `Stale view: ${view}`),
      ...(finding.remedy ? [`Change: ${finding.remedy}`] : []),
      ...(field ? [`In: ${field.path} of ${describeId(field.object)}`] : []),
      ...(path === undefined ? [] : [`Replay: ${replayCommand(path, trace.scenario)}`]),
    ],
    place,
    identity: findingKey(finding),
    more: {
      ...(finding.accepted && { suppressions: [{ kind: isKnown ? 'external' : 'inSource', justification }] }),
      ...(loaded.scenario.baseline && { baselineState: isKnown ? 'unchanged' : 'new' }),
      properties: { cause: finding.cause, object: finding.object, trace: path, steps },
    },
  };
}

function unmodelledResults({ unmodelled, written }: Loaded): Result[] {
  const manifests = new Map(written.toReversed().map((entry) => [idOf(entry.object), entry]));
  const result = ({ object, field }: Unmodelled): Result => {
    const what = field === null ? describeId(object) : `${field} in ${describeId(object)}`;
    return {
      rule: 'unmodelled',
      level: 'note',
      lines: [`${what} is not modelled, and could change what happens to pods.`],
      place: manifests.get(object)?.placeOf(parsePath(field ?? '')),
      identity: `${object} ${field}`,
    };
  };
  return unmodelled
    .filter(({ affectsBehaviour }) => affectsBehaviour)
    .slice(0, MOST_UNMODELLED)
    .map(result);
}

function notifications({ notices, unmodelled }: Loaded): object[] {
  return [
    ...notices.map(({ level, message: text, place }) => ({
      level: level === 'warning' ? level : 'note',
      message: message([place ? `${formatPlace(place)}: ${text}` : text]),
    })),
    ...unmodelledText(unmodelled).map((line) => ({ level: 'note', message: message([`Not modelled: ${line}`]) })),
  ];
}

function sarifOf(
  ids: ReadonlySet<string>,
  results: readonly Result[],
  top: Place,
  { version, root }: SarifOptions,
  more: Readonly<{ invocations: object[]; properties: object }>,
): object {
  const rules = [...properties, ...OWN_RULES]
    .filter(({ id }) => ids.has(id))
    .map(({ id, summary, explanation }) => ({
      id,
      shortDescription: message([`${id}: ${summary}`]),
      fullDescription: message([explanation]),
      help: message([summary, explanation]),
    }));
  const inTemplate = templateFinder(root);
  const run = {
    tool: { driver: { name: 'kubeweave', semanticVersion: version, rules } },
    ...more,
    results: results.map(({ rule, level, lines, place = top, identity, more }) => ({
      ruleId: rule,
      level,
      message: message(lines),
      locations: [locationOf(inTemplate(place), root)],
      partialFingerprints: fingerprintsOf(identity),
      ...more,
    })),
  };
  return { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
}

export function checkSarif(report: CheckReport, stories: readonly Story[], options: SarifOptions): object {
  const { loaded, result, failures } = report;
  const { verdict, inconclusive, interrupted, seed, runs, undecided, steps } = result;
  const results = failures.map((failure, index) => failureResult(loaded, failure, stories[index]));
  if (inconclusive) {
    const lines = [WHY_INCONCLUSIVE[inconclusive]];
    results.push({ rule: 'inconclusive', level: 'warning', lines, place: undefined, identity: inconclusive });
  }
  results.push(...unmodelledResults(loaded));

  const ids = new Set([...result.properties.map(({ id }) => id), ...results.map(({ rule }) => rule)]);
  // Code scanning refuses a result without a file, so what concerns no object goes to the top of the input.
  const top: Place = { file: loaded.written[0]?.placeOf([]).file ?? loaded.notices[0]?.place?.file ?? '<input>' };
  return sarifOf(ids, results, top, options, {
    invocations: [{ executionSuccessful: !interrupted, toolExecutionNotifications: notifications(loaded) }],
    properties: { verdict, seed, runs, undecided, steps, exercised: result.properties, excused: result.excused },
  });
}

export function errorsSarif(errors: readonly InputError[], options: SarifOptions): object {
  // An error in a flag has a place such as `--do`, which SARIF would take for a file.
  const results = errors.map(({ reason, message, place }): Result => {
    const where = place?.file.startsWith('--') ? undefined : place;
    const identity = `${where?.file} ${reason}`;
    return { rule: REFUSED, level: 'error', lines: [where ? reason : message], place: where, identity };
  });
  return sarifOf(new Set([REFUSED]), results, { file: '<input>' }, options, {
    invocations: [{ executionSuccessful: false }],
    properties: { verdict: 'refused' },
  });
}
