// Output of `helm template` that was piped in or saved names each template, but not where its chart is.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Place } from '../manifests/input-error.ts';
import { filesUnder, textOf } from '../manifests/reading/files.ts';
import { templateFile } from '../manifests/rendering/chart.ts';

/** The folders of the charts under `root`, by name. A folder that cannot be read only costs the better place. */
function chartsUnder(root: string): Map<string, string[]> {
  const charts = new Map<string, string[]>();
  try {
    for (const file of filesUnder(root, /^Chart\.yaml$/)) {
      const name = /^name: *["']?([^\s"'#]+)/m.exec(textOf(readFileSync(file)))?.[1] ?? '';
      charts.set(name, [...(charts.get(name) ?? []), join(file, '..')]);
    }
  } catch {
    return charts;
  }
  return charts;
}

/** Moves a place in rendered text to its template's file, if just one chart under `root` has that. */
export function templateFinder(root: string): (place: Place) => Place {
  let charts: Map<string, string[]> | undefined;
  return (place) => {
    const { file, template } = place;
    if (template === undefined || file.replaceAll('\\', '/').endsWith(template.replace(/^[^/]*/, ''))) return place;
    const folders = (charts ??= chartsUnder(root)).get(template.split('/')[0] ?? '') ?? [];
    const [found, other] = folders.flatMap((folder) => templateFile(folder, template) ?? []);
    if (found !== undefined && other === undefined) return { file: found };
    return file === '<stdin>' ? { file: template } : place;
  };
}
