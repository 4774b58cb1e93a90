// What a file's package.json and tsconfig.json say about it.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { getTsconfig, type TsConfigResult } from 'get-tsconfig';
import { loadError } from './load-error.ts';

export const isInstalled = (file: string): boolean => file.includes(`${sep}node_modules${sep}`);

export function readJson(file: string): unknown {
  try {
    return JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, ''));
  } catch (error) {
    throw loadError((error as Error).message, 'ERR_INVALID_JSON', file);
  }
}

export class Project {
  private readonly types = new Map<string, unknown>();
  private readonly tsconfigs = new Map<string, TsConfigResult | undefined>();

  /** Whether Node takes it for an ES module, whatever its syntax. */
  isModule(file: string): boolean {
    return /\.m[jt]s$/.test(file) || (!/\.c[jt]s$/.test(file) && this.typeIn(dirname(file)) === 'module');
  }

  tsconfigOf(file: string): TsConfigResult | undefined {
    const folder = dirname(file);
    if (isInstalled(file) || this.tsconfigs.has(folder)) return this.tsconfigs.get(folder);
    try {
      return this.tsconfigs.set(folder, getTsconfig(folder) ?? undefined).get(folder);
    } catch (error) {
      throw loadError(`its tsconfig.json cannot be read: ${(error as Error).message}`, 'ERR_TSCONFIG', file);
    }
  }

  private typeIn(folder: string): unknown {
    if (!this.types.has(folder)) {
      const manifest = join(folder, 'package.json');
      const above = (): unknown => (dirname(folder) === folder ? undefined : this.typeIn(dirname(folder)));
      this.types.set(folder, existsSync(manifest) ? (readJson(manifest) as { type?: unknown }).type : above());
    }
    return this.types.get(folder);
  }
}
