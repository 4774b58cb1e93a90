// The generated blocks of the docs: what stands between `<!-- FORM NAME -->` and `<!-- end -->`.
import { InputError } from '../../manifests/input-error.ts';
import { LineError } from '../../manifests/lines/words.ts';
import { codeBlock } from '../../report/markdown/escape.ts';
import { diagramOf } from './diagrams.ts';
import type { Table } from '../../traces/scripts/runner/look.ts';
import { savedDiagram, savedStory } from './stories.ts';

const BLOCK = /(<!-- (table|diagram|story) (\S+) -->\r?\n)[^]*?(<!-- end -->)/g;
const SAVED = 'saved/';

function title(column: string): string {
  if (column !== column.toUpperCase()) return column;
  return column.charAt(0) + column.slice(1).toLowerCase().replace('set', 'Set').replace('slice', 'Slice');
}

function markdown({ header, rows }: Table): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replace(/[|<*]/g, '\\$&')).join(' | ')} |`;
  return [header.map(title), header.map(() => '---'), ...rows].map(line).join('\n');
}

async function blockOf(form: string, name: string, tables: ReadonlyMap<string, Table>, root: string): Promise<string> {
  if (form !== 'table' && name.startsWith(SAVED)) {
    const id = name.slice(SAVED.length);
    return form === 'story'
      ? codeBlock('text', await savedStory(root, id))
      : codeBlock('mermaid', await savedDiagram(root, id));
  }
  if (form === 'story') throw new LineError(`a story comes from a saved trace, such as ${SAVED}eviction-storm`);
  const table = tables.get(name);
  if (!table) throw new LineError(`no script gives the table ${name}`);
  return form === 'table' ? markdown(table) : codeBlock('mermaid', diagramOf(table));
}

/** `tables` are keyed by `SCRIPT#LABEL`. `root` holds traces/saved/. */
export async function fillPage(
  text: string,
  file: string,
  tables: ReadonlyMap<string, Table>,
  root: string,
): Promise<string> {
  const blocks: string[] = [];
  for (const { 2: form = '', 3: name = '', index } of text.matchAll(BLOCK)) {
    try {
      blocks.push(await blockOf(form, name, tables, root));
    } catch (error) {
      const place = { file, line: text.slice(0, index).split('\n').length };
      throw error instanceof LineError ? new InputError(error.message, place) : error;
    }
  }
  return text.replace(
    BLOCK,
    (_block, opening: string, _form, _name, closing: string) => `${opening}\n${blocks.shift()}\n\n${closing}`,
  );
}
