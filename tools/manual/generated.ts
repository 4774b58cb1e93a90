// The files whose text comes from running the scripts, or from the model's lists.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { EDITOR_SCHEMA_FILE, editorSchemaText } from '../../manifests/options/editor-schema.ts';
import { defectsTable, stockFailuresTable } from './catalogue-table.ts';
import { assumptionsTable, controllersTable, faultsTable, optionsTable, propertiesTable } from './reference-tables.ts';
import { formatScript, parseScript } from '../../traces/scripts/runner/format.ts';
import type { Table } from '../../traces/scripts/runner/look.ts';
import { fillPage } from './pages.ts';
import { releasesTable } from './releases-table.ts';
import { runScript } from '../../traces/scripts/runner/run-script.ts';

export interface Generated {
  readonly path: string;
  readonly written: string;
  readonly current: string;
}

function fileAt(path: string): Omit<Generated, 'current'> {
  return { path, written: readFileSync(path, 'utf8') };
}

function filesIn(folder: string, extension: string): Omit<Generated, 'current'>[] {
  return readdirSync(folder)
    .filter((name) => name.endsWith(extension))
    .map((name) => fileAt(join(folder, name)));
}

/** Every script, every page that shows a script, a saved trace or a list of the model's, and the schema for editors. */
export async function generatedFiles(root: string): Promise<Generated[]> {
  const tables = new Map<string, Table>([
    ['stock-failures', stockFailuresTable()],
    ['defects', defectsTable()],
    ['options', optionsTable()],
    ['properties', propertiesTable()],
    ['assumptions', assumptionsTable()],
    ['controllers', controllersTable()],
    ['faults', faultsTable()],
    ['releases', releasesTable()],
  ]);
  const scripts = filesIn(join(root, 'traces/scripts'), '.txt').map(({ path, written }) => {
    const performance = runScript(parseScript(written, path));
    for (const [label, table] of performance.tables) tables.set(`${basename(path, '.txt')}#${label}`, table);
    return { path, written, current: formatScript(performance.script) };
  });
  const pages = await Promise.all(
    [fileAt(join(root, 'README.md')), ...filesIn(join(root, 'docs'), '.md')]
      .filter(({ written }) => written.includes('<!-- end -->'))
      .map(async ({ path, written }) => ({ path, written, current: await fillPage(written, path, tables, root) })),
  );
  return [...scripts, ...pages, { ...fileAt(join(root, EDITOR_SCHEMA_FILE)), current: editorSchemaText() }];
}
