// Places in compiled code, as they are in the user's source.
import { readFileSync } from 'node:fs';
import { SourceMap, type SourceMapPayload } from 'node:module';
import { isAbsolute } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isInstalled } from './project.ts';

const MARK = '\n//# sourceMappingURL=';
const PLACE = /((?:[A-Z]:)?[/\\][^():\n]+):(\d+):(\d+)/g;

/** The URL of the map that the code names. */
function urlIn(code: string, file: string): string | undefined {
  const at = isInstalled(file) ? -1 : code.lastIndexOf(MARK);
  return at < 0 ? undefined : code.slice(at + MARK.length).trim();
}

/** With its sources as absolute paths. */
function mapAt(url: string, file: string): SourceMapPayload | undefined {
  try {
    const isInline = url.startsWith('data:');
    const base = isInline ? pathToFileURL(file) : new URL(url, pathToFileURL(file));
    const text = isInline ? Buffer.from(url.slice(url.indexOf(',') + 1), 'base64') : readFileSync(base);
    const map = JSON.parse(String(text)) as SourceMapPayload;
    const pathOf = (source: string): string => {
      if (isAbsolute(source)) return source;
      const found = new URL(map.sourceRoot ? `${map.sourceRoot.replace(/\/$/, '')}/${source}` : source, base);
      return found.protocol === 'file:' ? fileURLToPath(found) : source;
    };
    return { ...map, sourceRoot: '', sources: map.sources.map(pathOf) };
  } catch {
    // A build often names a map that it did not keep.
    return undefined;
  }
}

/** esbuild follows only an inline map, and its own must lead all the way to the source for a debugger's sake. */
export function withInlineMap(code: string, file: string): string {
  const url = urlIn(code, file);
  const map = url && mapAt(url, file);
  if (!map) return code;
  const encoded = Buffer.from(JSON.stringify(map)).toString('base64');
  return `${code.slice(0, code.lastIndexOf(MARK))}${MARK}data:application/json;base64,${encoded}`;
}

export class SourceMaps {
  /** By file: the URL of its map, until that is first needed. */
  private readonly maps = new Map<string, string | SourceMap | undefined>();

  /** `code` is what runs under that name. */
  note(file: string, code: string): void {
    this.maps.set(file, urlIn(code, file));
  }

  /** Rewrites each `FILE:LINE:COLUMN` of a text. */
  locate(text: string): string {
    return text.replace(PLACE, (all, file: string, line: string, column: string) => {
      const entry = this.mapOf(file)?.findEntry(Number(line) - 1, Number(column) - 1);
      if (!entry || !('originalSource' in entry)) return all;
      return `${entry.originalSource}:${entry.originalLine + 1}:${entry.originalColumn + 1}`;
    });
  }

  private mapOf(file: string): SourceMap | undefined {
    const known = this.maps.get(file);
    if (typeof known !== 'string') return known;
    const payload = mapAt(known, file);
    return this.maps.set(file, payload && new SourceMap(payload)).get(file) as SourceMap | undefined;
  }
}
