// The files whose text comes from running the scripts.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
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

/** Every script, and then every page that shows a script's table or the catalogue. */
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
  return [...scripts, ...pages];
}
