// Files, folders and standard input, as text.
import { closeSync, openSync, readdirSync, readSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, type Place } from '../input-error.ts';
import { MAX_BYTES } from '../limits.ts';

export const STDIN = '-';

/** What all inputs of one scenario may still take up. */
export interface Allowance {
  bytes: number;
}

export function spend(allowance: Allowance, bytes: number, file: string): void {
  allowance.bytes -= bytes;
  if (allowance.bytes < 0)
    throw new InputError(`the input is larger than the limit of ${MAX_BYTES >> 20} MiB`, { file });
}

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder',
  ENOTDIR: 'no such file or folder',
  EACCES: 'permission denied',
  ELOOP: 'the symbolic link leads to itself',
};

function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

/** `namedAt` is the line of a Scenario document that names the path. */
function attempt<T>(path: string, action: () => T, namedAt?: Place): T {
  try {
    return action();
  } catch (error) {
    const code = codeOf(error);
    if (code === undefined) throw error;
    const reason = /^https?:\/\//.test(path)
      ? 'URLs are not fetched; download it first'
      : (REASONS[code] ?? `cannot be read (${code})`);
    throw namedAt ? new InputError(`${path}: ${reason}`, namedAt) : new InputError(reason, { file: path });
  }
}

export function inspect(path: string, namedAt?: Place): Readonly<{ isFolder: boolean; identity: string }> {
  const stats = attempt(path, () => statSync(path), namedAt);
  return { isFolder: stats.isDirectory(), identity: identityOf(path) };
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The same for every path to one file. A pipe has no real path. */
export function identityOf(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

/** In pieces, because a pipe has no size and may never end. */
function readAll(descriptor: number, allowance: Allowance, name: string): Buffer {
  const pieces: Buffer[] = [];
  const buffer = Buffer.allocUnsafe(1 << 16);
  for (;;) {
    try {
      const length = readSync(descriptor, buffer);
      if (length === 0) return Buffer.concat(pieces);
      spend(allowance, length, name);
      pieces.push(Buffer.from(buffer.subarray(0, length)));
    } catch (error) {
      if (codeOf(error) === 'EOF') return Buffer.concat(pieces);
      // Standard input may be non-blocking, with its writer not ready yet.
      if (codeOf(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}

export function textOf(bytes: Buffer): string {
  const mark = bytes.subarray(0, 2).toString('hex');
  return new TextDecoder(mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8').decode(bytes);
}

export function readText(path: string, name: string, allowance: Allowance): string {
  return attempt(name, () => {
    if (path === STDIN) return textOf(readAll(0, allowance, name));
    const descriptor = openSync(path, 'r');
    try {
      return textOf(readAll(descriptor, allowance, name));
    } finally {
      closeSync(descriptor);
    }
  });
}

function statIfThere(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** The files (YAML and JSON by default) under a folder, in order of name. Hidden entries, node_modules and dead links are left out. */
export function filesUnder(folder: string, wanted = /\.(ya?ml|json)$/i, visited = new Set<string>()): string[] {
  const identity = identityOf(folder);
  if (visited.has(identity)) return [];
  visited.add(identity);
  const names = attempt(folder, () => readdirSync(folder)).sort();
  return names.flatMap((name) => {
    if (name.startsWith('.') || name === 'node_modules') return [];
    const path = join(folder, name);
    const stats = statIfThere(path);
    if (stats?.isDirectory()) return filesUnder(path, wanted, visited);
    return stats?.isFile() && wanted.test(name) ? path : [];
  });
}
