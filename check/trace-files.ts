// Names and writes trace files.
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { shortKey } from '../invariants/wording.ts';
import { hashText } from '../model/objects/equality.ts';
import { splitId } from '../model/objects/kinds.ts';
import { type Finding, findingKey } from '../run/finding.ts';
import { formatTrace } from '../traces/format-trace.ts';
import type { Trace } from '../traces/trace.ts';
import { reasonOf } from './errors.ts';

export const DEFAULT_OUT = '.kubeweave';
const LONGEST_PART = 60;

type Named = Pick<Finding, 'property' | 'cause' | 'object'>;

/** Lower case, because some file systems do not tell cases apart. */
function safe(text: string): string {
  return text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, LONGEST_PART)
    .replace(/^-|-$/g, '');
}

/** From the shortest to one that no other finding shares. */
function namesOf(finding: Named): string[] {
  const { property, object, cause } = finding;
  const digest = hashText(findingKey(finding)).toString(16).padStart(8, '0');
  const parts = [property, object ? shortKey(splitId(object).key) : '', cause, digest].map(safe);
  return [...new Set(parts.map((_, last) => parts.filter((part, index) => part && index <= last).join('.')))];
}

/** For each finding, the shortest name that tells it from the others. */
export function traceNames(findings: readonly Named[]): string[] {
  const names = findings.map(namesOf);
  const claims = new Map<string, number>();
  for (const name of names.flat()) claims.set(name, (claims.get(name) ?? 0) + 1);
  return names.map((own) => own.find((name) => claims.get(name) === 1) ?? own.at(-1) ?? '');
}

/** Hands `place` a complete file, so that a reader never sees a part of one. */
function fromDraft<T>(folder: string, text: string, place: (draft: string) => T): T {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new Error(`${folder} is not a folder`);
  mkdirSync(folder, { recursive: true });
  const draft = join(folder, `.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  try {
    writeFileSync(draft, text, { flag: 'wx', flush: true });
    return place(draft);
  } finally {
    rmSync(draft, { force: true });
  }
}

function writeWhole(path: string, text: string): void {
  fromDraft(dirname(path), text, (draft) => renameSync(draft, path));
}

/** Replaces what is at `path`. */
export function writeTrace(path: string, trace: Trace): void {
  writeWhole(path, formatTrace(trace));
}

/** Whether `path` was free. Of two processes that ask at once, one gets it. */
function reserve(path: string): boolean {
  try {
    writeFileSync(path, '', { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

function holds(path: string, text: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() === true && stats.size === Buffer.byteLength(text) && readFileSync(path, 'utf8') === text;
}

/** As `NAME.json`, or `NAME.2.json` and so on if that holds something else. No file is replaced. Gives the path. */
export function addTrace(folder: string, name: string, trace: Trace): string {
  const text = formatTrace(trace);
  return fromDraft(folder, text, (draft) => {
    for (let number = 1; ; number++) {
      const path = join(folder, `${name}${number > 1 ? `.${number}` : ''}.json`);
      if (holds(path, text)) return path;
      if (!reserve(path)) continue;
      renameSync(draft, path);
      return path;
    }
  });
}

/** Writes to a new temporary folder what had no room elsewhere. Gives the path, if that worked. */
export function writeSpare(name: string, text: string): string | undefined {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'kubeweave-'));
    writeWhole(join(folder, name), text);
    return join(folder, name);
  } catch {
    if (folder) rmSync(folder, { recursive: true, force: true });
    return undefined;
  }
}

/** In `folder`, or else in a temporary folder, or else in a warning. Gives the file that holds it. */
export function saveTrace(
  folder: string,
  name: string,
  trace: Trace,
  warn: (message: string) => void,
): string | undefined {
  try {
    return addTrace(folder, name, trace);
  } catch (error) {
    const spare = writeSpare(`${name}.json`, formatTrace(trace));
    const failure = `cannot save ${join(folder, name)}.json: ${reasonOf(error)}.`;
    if (spare) warn(`${failure} It is saved as ${spare} instead; --out names another folder.`);
    else
      warn(
        `${failure} The temporary folder failed too, so here is the trace, to save as a file: ${JSON.stringify(trace)}`,
      );
    return spare;
  }
}

export function saveTraces(
  folder: string,
  traces: readonly Trace[],
  warn: (message: string) => void,
): (string | undefined)[] {
  const names = traceNames(traces.map(({ finding }) => finding));
  return traces.map((trace, index) => saveTrace(folder, names[index] ?? '', trace, warn));
}
