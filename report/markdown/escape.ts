// Users' text in GitHub's Markdown.
import { clip } from '../clip.ts';
import { printable } from '../terminal.ts';

/** For the middle of a line. GitHub finds mentions and references after unescaping, so a zero-width space parts those. */
export function inline(text: string): string {
  return printable(clip(text, 1500))
    .replace(/[\\`*_[\]<>&|~$#]|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/[@#](?=\w)/g, '$&&#8203;');
}

function fenceFor(text: string, shortest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), shortest));
}

export function code(text: string): string {
  const fence = fenceFor(text, 1);
  const space = fence.length > 1 ? ' ' : '';
  return fence + space + printable(text) + space + fence;
}

export function codeBlock(language: string, lines: readonly string[]): string {
  const text = lines.map(printable).join('\n');
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}
