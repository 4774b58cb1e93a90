// Names and writes trace files.
import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shortKey } from '../invariants/wording.ts';
import { splitId } from '../model/objects/kinds.ts';
import { type Finding, findingKey } from '../traces/finding.ts';
import { formatTrace } from '../traces/format-trace.ts';
import type { Trace } from '../traces/trace.ts';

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
  const digest = createHash('sha256').update(findingKey(finding)).digest('hex').slice(0, 8);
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
export function writeTrace(path: string, trace: Trace): void {
  const folder = dirname(path);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new Error(`${folder} is not a folder`);
  mkdirSync(folder, { recursive: true });
  const draft = join(folder, `.${randomUUID()}.tmp`);
  try {
    writeFileSync(draft, formatTrace(trace), { flag: 'wx', flush: true });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
