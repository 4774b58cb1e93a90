// The tables that pages of the docs take from scripts.
import { InputError } from '../../manifests/input-error.ts';
import type { Table } from './look.ts';

const BLOCK = /(<!-- table (\S+) -->\r?\n)[^]*?(<!-- end -->)/g;

function markdown({ header, rows }: Table): string {
  const titles = header.map((title) => title.charAt(0) + title.slice(1).toLowerCase().replace('set', 'Set'));
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replace(/[|<*]/g, '\\$&')).join(' | ')} |\n`;
  return [titles, header.map(() => '---'), ...rows].map(line).join('');
}

/** `tables` are keyed by `SCRIPT#LABEL`. */
export function fillPage(text: string, file: string, tables: ReadonlyMap<string, Table>): string {
  return text.replace(BLOCK, (_block, opening: string, name: string, closing: string, offset: number) => {
    const table = tables.get(name);
    if (table) return `${opening}\n${markdown(table)}\n${closing}`;
    throw new InputError(`no script gives the table ${name}`, { file, line: text.slice(0, offset).split('\n').length });
  });
}
