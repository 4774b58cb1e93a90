// Where a field of a rendered object stands in the file that it came from. A template is no YAML, so this goes by
// indentation, and ends at the last key that the file spells out.
import type { Path } from '../../model/kinds/validation/errors.ts';

interface Line {
  readonly number: number;
  /** The column of its key, and of the dash before that, if it begins an item. */
  readonly column: number;
  readonly dash: number | undefined;
  readonly key: string | undefined;
  readonly value: string;
}

function linesOf(document: string, first: number): Line[] {
  return document.split('\n').flatMap((text, index) => {
    const [, indent = '', dash, key, value = ''] = /^( *)(- +)?(?:["']?([\w./-]+)["']?:(?: |$))?(.*)/.exec(text) ?? [];
    if (dash === undefined && key === undefined) return [];
    const column = indent.length + (dash?.length ?? 0);
    return { number: first + index, column, dash: dash ? indent.length : undefined, key, value: value.trim() };
  });
}

/** The line of one part, and the lines within it. */
function partIn(lines: readonly Line[], part: Path[number]): readonly [Line, readonly Line[]] | undefined {
  const [first] = lines;
  const isItem = typeof part === 'number';
  const level = lines.filter((line) =>
    isItem ? line.dash !== undefined && line.dash === first?.dash : line.column === first?.column,
  );
  const index = isItem ? part : level.findIndex(({ key }) => key === part);
  const line = level[index];
  const next = level[index + 1];
  return line && [line, lines.slice(lines.indexOf(line) + (isItem ? 0 : 1), next && lines.indexOf(next))];
}

function follow(lines: readonly Line[], path: Path): Line[] {
  const [part, ...rest] = path;
  const found = part === undefined ? undefined : partIn(lines, part);
  return found ? [found[0], ...follow(found[1], rest)] : [];
}

/** How much of `name` a document spells out, or -1 if it is another object's. */
function likeness(lines: readonly Line[], name: string): number {
  const written = follow(lines, ['metadata', 'name'])[1]?.value ?? '';
  const pieces = written.replace(/["']/g, '').split(/\{\{.*?\}\}/);
  return pieces.every((piece) => name.includes(piece)) ? pieces.join('').length : -1;
}

export function lineInSource(text: string, kind: string, name: string, path: Path): number | undefined {
  let first = 1;
  const documents = text.split(/(?<=\n)(?=---)/).map((document) => {
    const lines = linesOf(document, first);
    first += document.split('\n').length - 1;
    // Text in a template's comments and definitions comes before the object.
    const start = lines.findIndex(({ key, column }) => column === 0 && /^(apiVersion|kind|metadata)$/.test(key ?? ''));
    return start < 0 ? [] : lines.slice(start);
  });
  const isOfKind = (lines: readonly Line[]): boolean =>
    lines.some(({ key, column, value }) => column === 0 && key === 'kind' && (value === kind || /[{"']/.test(value)));
  const [lines] = documents.filter(isOfKind).sort((a, b) => likeness(b, name) - likeness(a, name));
  return lines && (follow(lines, path).at(-1) ?? lines[0])?.number;
}
