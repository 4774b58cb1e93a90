// Names and writes trace files.
import { mkdirSync, mkdtempSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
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
function candidates(finding: Named): string[] {
  const { property, object, cause } = finding;
  const digest = hashText(findingKey(finding)).toString(16).padStart(8, '0');
  const parts = [property, object ? shortKey(splitId(object).key) : '', cause, digest].map(safe);
  return parts.map((_, last) => `${parts.filter((part, index) => part && index <= last).join('.')}.json`);
}

export function tracePaths(folder: string, findings: readonly Named[]): string[] {
  const names = findings.map(candidates);
  const claims = new Map<string, number>();
  for (const name of names.flatMap((own) => [...new Set(own)])) claims.set(name, (claims.get(name) ?? 0) + 1);
  return names.map((own) => join(folder, own.find((name) => claims.get(name) === 1) ?? own.at(-1) ?? ''));
}

/** A reader sees the old file or the new one, never a part. */
function writeWhole(path: string, text: string): void {
  const folder = dirname(path);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new Error(`${folder} is not a folder`);
  mkdirSync(folder, { recursive: true });
  const draft = join(folder, `.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  try {
    writeFileSync(draft, text, { flag: 'wx', flush: true });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

export function writeTrace(path: string, trace: Trace): void {
  writeWhole(path, formatTrace(trace));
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

/** At `path`, or else in a temporary folder, or else in a warning. Gives the file that holds it. */
export function saveTrace(path: string, trace: Trace, warn: (message: string) => void): string | undefined {
  try {
    writeTrace(path, trace);
    return path;
  } catch (error) {
    const spare = writeSpare(basename(path), formatTrace(trace));
    const failure = `cannot save ${path}: ${reasonOf(error)}.`;
    if (spare) warn(`${failure} It is saved as ${spare} instead; --out names another folder.`);
    else
      warn(
        `${failure} The temporary folder failed too, so here is the trace, to save as a file: ${JSON.stringify(trace)}`,
      );
    return spare;
  }
}
