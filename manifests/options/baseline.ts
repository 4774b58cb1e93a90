// `--baseline`: the findings of an earlier check's JSON report.
import * as z from 'zod';
import type { KnownFinding, Scenario } from '../../model/environment/scenario.ts';
import { InputError } from '../input-error.ts';
import { MAX_BYTES } from '../limits.ts';
import { readText, STDIN } from '../reading/files.ts';
import type { Options } from './options.ts';

const ADVICE = 'a baseline is what `kubeweave check --format json` prints';

function reportIn(text: string, file: string): unknown {
  if (text.trim() === '')
    throw new InputError('is empty: its check ended in an error, or this check writes to the same file', { file });
  // `npm run` prints a banner before the output of its script.
  const json = text.replace(/^(?:\s*^> .*$)+/m, (banner) => banner.replace(/[^\n]/g, ' '));
  try {
    return JSON.parse(json);
  } catch (error) {
    const conflict = /^<{7} /m.exec(json)?.index;
    const offset =
      conflict ?? Number(/position (\d+)/.exec(String(error))?.[1] ?? (json.startsWith('{') ? json.length : 0));
    const cause = conflict === undefined ? `is not JSON, or is cut short; ${ADVICE}` : 'holds a merge conflict';
    throw new InputError(cause, { file, line: json.slice(0, offset).split('\n').length });
  }
}

function findingsIn(report: unknown, file: string): KnownFinding[] {
  const finding = z.object({
    property: z.string(),
    cause: z.string(),
    object: z.string().nullish(),
    message: z.string().default(''),
  });
  const { data, error } = z
    .object({ violations: z.array(finding), accepted: z.array(finding).default([]) })
    .safeParse(report);
  if (data)
    return [...data.violations, ...data.accepted].map(({ object, ...rest }) => ({
      ...rest,
      ...(object && { object }),
    }));
  const path = error.issues[0]?.path ?? [];
  const cause =
    path.length > 1 ? `${z.core.toDotPath(path)} is missing or of the wrong type` : 'is no report of a check';
  throw new InputError(`${cause}; ${ADVICE}`, { file });
}

export function baselineOf(options: Options): Pick<Scenario, 'baseline'> {
  const { baseline: file } = options;
  if (file === undefined) return {};
  const name = file === STDIN ? '<stdin>' : file;
  return { baseline: findingsIn(reportIn(readText(file, name, { bytes: MAX_BYTES }), name), name) };
}
