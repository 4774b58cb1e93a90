// Text for a terminal. Whatever came from a user passes through `printable` on its way out.
import { stripVTControlCharacters } from 'node:util';
import { Chalk, type ChalkInstance } from 'chalk';

/** Controls, line separators, and the marks that reorder text. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\p{Bidi_Control}]/gu;
/** Narrower than this, wrapping hurts more than it helps. */
const NARROWEST = 30;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => (character === '\n' ? '\\n' : escaped(character)));
}

/** JSON.stringify escapes only the first 32 controls. */
export function jsonText(value: unknown): string {
  const text = JSON.stringify(value, undefined, 2);
  return `${text.replace(UNPRINTABLE, (character) => (character === '\n' ? character : escaped(character)))}\n`;
}

/** One word of a POSIX shell's command line. */
export function shellQuote(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  if (printable(word) === word) return `'${word.replaceAll("'", "'\\''")}'`;
  const bytes = (character: string): string => Buffer.from(character).toString('hex').replace(/../g, '\\x$&');
  return `$'${word.replace(/[\\']/g, '\\$&').replace(UNPRINTABLE, bytes)}'`;
}

export interface TerminalTraits {
  readonly color: boolean;
  /** Absent for a pipe or a file, where lines stay whole for grep. */
  readonly columns: number | undefined;
}

export class Terminal {
  readonly style: ChalkInstance;
  readonly columns: number;

  constructor({ color, columns }: TerminalTraits) {
    this.style = new Chalk({ level: color ? 1 : 0 });
    this.columns = columns ?? Infinity;
  }

  /** `text`, made printable and wrapped under its own start. `head` may be styled, and must be printable already. */
  hanging(head: string, text: string, paint = (line: string): string => line): string[] {
    const indent = stripVTControlCharacters(head).length;
    const room = this.columns - indent < NARROWEST ? Infinity : this.columns - indent;
    const lines: string[] = [];
    for (const word of printable(text).split(' ')) {
      const last = lines.at(-1);
      if (last === undefined || last.length + word.length >= room) lines.push(word);
      else lines[lines.length - 1] = `${last} ${word}`;
    }
    return lines.map((line, index) => (index === 0 ? head : ' '.repeat(indent)) + paint(line));
  }

  /** Columns as kubectl aligns them. */
  table(header: readonly string[], rows: readonly (readonly string[])[]): string[] {
    const cells = [header, ...rows.map((row) => row.map(printable))];
    const widths = header.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
    return cells.map((row, index) => {
      const line = row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('   ');
      return index === 0 ? this.style.bold(line.trimEnd()) : line.trimEnd();
    });
  }
}

/** No colour and no wrapping: for a file, or an error's message. */
export const PLAIN = new Terminal({ color: false, columns: undefined });
