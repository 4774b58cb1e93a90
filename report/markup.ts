// Users' text in HTML and XML.
import { printable } from './terminal.ts';

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** For content and for attributes in double quotes. XML has no way to write a lone surrogate, U+FFFE or U+FFFF. */
export function escapeMarkup(text: string): string {
  return printable(text).replace(/[&<>"\p{Cs}\uFFFE\uFFFF]/gu, (character) => ENTITIES[character] ?? '\uFFFD');
}
