// The files whose text comes from running the scripts, or from the model's lists.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { EDITOR_SCHEMA_FILE, editorSchemaText } from '../../manifests/options/editor-schema.ts';
import { catalogueTable } from './catalogue-table.ts';
import { controllersTable, notPromisedTable } from './coverage-tables.ts';
import { formatScript, parseScript } from './format.ts';
import type { Table } from './look.ts';
import { fillPage } from './pages.ts';
import { runScript } from './run-script.ts';

export interface Generated {
  readonly path: string;
  readonly written: string;
  readonly current: string;
}

function filesIn(folder: string, extension: string): { path: string; written: string }[] {
  return readdirSync(folder)
    .filter((name) => name.endsWith(extension))
    .map((name) => ({ path: join(folder, name), written: readFileSync(join(folder, name), 'utf8') }));
}

/** Every script, every page that shows a script's table or the catalogue, and the schema for editors. */
export function generatedFiles(root: string): Generated[] {
  const tables = new Map<string, Table>([
    ['catalogue', catalogueTable()],
    ['controllers', controllersTable()],
    ['not-promised', notPromisedTable()],
  ]);
  const scripts = filesIn(join(root, 'traces/scripts'), '.txt').map(({ path, written }) => {
    const performance = runScript(parseScript(written, path));
    for (const [label, table] of performance.tables) tables.set(`${basename(path, '.txt')}#${label}`, table);
    return { path, written, current: formatScript(performance.script) };
  });
  const pages = filesIn(join(root, 'docs'), '.md')
    .filter(({ written }) => written.includes('<!-- table '))
    .map(({ path, written }) => ({ path, written, current: fillPage(written, path, tables) }));
  const path = join(root, EDITOR_SCHEMA_FILE);
  return [...scripts, ...pages, { path, written: readFileSync(path, 'utf8'), current: editorSchemaText() }];
}
