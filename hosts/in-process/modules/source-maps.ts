// Places in compiled code, as they are in the user's source.
import { readFileSync } from 'node:fs';
import { SourceMap, type SourceMapPayload } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isInstalled } from './project.ts';

const MARK = '\n//# sourceMappingURL=';
const PLACE = /((?:[A-Z]:)?[/\\][^():\n]+):(\d+):(\d+)/g;

type Place = Readonly<{ file: string; line: number; column: number }>;

function mapAt(url: string, file: string): { map: SourceMap; base: URL } | undefined {
  try {
    const isInline = url.startsWith('data:');
    const base = isInline ? pathToFileURL(file) : new URL(url, pathToFileURL(file));
    const text = isInline ? Buffer.from(url.slice(url.indexOf(',') + 1), 'base64') : readFileSync(base);
    return { map: new SourceMap(JSON.parse(String(text)) as SourceMapPayload), base };
  } catch {
    // A build often names a map that it did not keep.
    return undefined;
  }
}

export class SourceMaps {
  /** By file: the maps to go through, from the code that runs to the source. Each is read when first needed. */
  private readonly maps = new Map<string, (() => ReturnType<typeof mapAt>)[]>();

  note(file: string, code: string, stage?: 'transformed'): void {
    const at = isInstalled(file) ? -1 : code.lastIndexOf(MARK);
    if (at < 0) return;
    const url = code.slice(at + MARK.length).trim();
    let found: ReturnType<typeof mapAt>;
    const read = (): typeof found => (found ??= mapAt(url, file));
    this.maps.set(file, [read, ...(stage ? (this.maps.get(file) ?? []) : [])]);
  }

  /** Rewrites each `FILE:LINE:COLUMN` of a text. */
  locate(text: string): string {
    return text.replace(PLACE, (all, file: string, line: string, column: string) => {
      const maps = this.maps.get(file);
      if (!maps) return all;
      let place: Place = { file, line: Number(line), column: Number(column) };
      for (const read of maps) {
        const found = read();
        const entry = found?.map.findEntry(place.line - 1, place.column - 1);
        if (!found || !entry || !('originalSource' in entry)) break;
        const source = entry.originalSource === file ? pathToFileURL(file) : new URL(entry.originalSource, found.base);
        const path = source.protocol === 'file:' ? fileURLToPath(source) : entry.originalSource;
        place = { file: path, line: entry.originalLine + 1, column: entry.originalColumn + 1 };
        if (path !== file) break;
      }
      return `${place.file}:${place.line}:${place.column}`;
    });
  }
}
