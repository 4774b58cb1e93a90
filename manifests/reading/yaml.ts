// YAML as kubectl reads it: split at `---`, then each document by itself.
import { Composer, CST, type ErrorCode, Lexer, Parser } from 'yaml';
import { InputError, type Place } from '../input-error.ts';
import type { Notice } from '../input.ts';
import { MAX_DEPTH, MAX_PODS, overLimit, TOO_DEEP } from '../limits.ts';
import { type Document, lineFinder } from './document.ts';
import { hintsFor } from './hints.ts';
import { toDocument, type YamlFile } from './yaml-values.ts';

// The library's own messages can quote the text, which may be a Secret's.
const CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'a backslash in double quotes starts no known escape',
  BAD_INDENT: 'the indentation does not line up with the lines before it',
  BAD_SCALAR_START: 'text that starts with this character needs quotes',
  BLOCK_AS_IMPLICIT_KEY: 'a key stands inside a value; check the indentation, and quote text that holds ": "',
  MISSING_CHAR: 'a colon, a dash, a comma or a space is missing, or the indentation is wrong',
  MULTILINE_IMPLICIT_KEY: 'a key lacks its colon or the space after it, or the indentation is wrong',
  TAB_AS_INDENT: 'tabs cannot indent; use spaces',
};
const MAX_REPAIRS = 200;
const SOURCE = /^(?:---\n)?# Source: ([^/\n]+\/(?:[^\n]+\/)?(?:templates|crds)\/[^\n]+)/;
/** Helm prints this before a chart that it has fetched from a registry. */
const PULLED = /^Pulled: \S+\nDigest: \S+\s*$/;
const DEFINES = /^kind: *["']?CustomResourceDefinition/m;

/** The tokens, or the offset of a bracket or quote that seems never to be closed. */
function tokenize(text: string, placeAt: (offset: number) => Place): CST.Token[] | number {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  const brackets: number[] = [];
  let previous = '';
  for (const lexeme of new Lexer().lex(text)) {
    const first = previous === CST.SCALAR ? '' : lexeme.charAt(0);
    if (first === '[' || first === '{') brackets.push(parser.offset);
    else if (first === ']' || first === '}') brackets.pop();
    else if (first === CST.FLOW_END && brackets.length > 0) break;
    else if ((first === '"' || first === "'") && endOfQuote(lexeme, 0) < 0) return brackets[0] ?? parser.offset;
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_DEPTH + 2) throw new InputError(TOO_DEEP, placeAt(parser.offset));
    previous = lexeme;
  }
  return brackets[0] ?? [...tokens, ...parser.end()];
}

function endOfQuote(text: string, start: number): number {
  const quote = text[start];
  for (let at = start + 1; at < text.length; at++) {
    if (quote === '"' ? text[at] === '\\' : text.startsWith("''", at)) at++;
    else if (text[at] === quote) return at;
  }
  return -1;
}

function endOfBrackets(text: string, start: number): number {
  for (let at = start, depth = 0; at >= 0 && at < text.length; at++) {
    const character = text.charAt(at);
    const begins = /[\s[{,:]/.test(text.charAt(at - 1));
    if (begins && (character === '"' || character === "'")) at = endOfQuote(text, at);
    else if (begins && character === '#') at = text.indexOf('\n', at);
    else if ('[{'.includes(character)) depth++;
    else if (']}'.includes(character) && --depth === 0) return at;
    if (at < 0) break;
  }
  return -1;
}

/** kubectl lets brackets and quotes go on at any indentation, and the specification does not. Lines stay where they are. */
function indentContinuation(text: string, start: number): string | undefined {
  const end = '[{'.includes(text.charAt(start)) ? endOfBrackets(text, start) : endOfQuote(text, start);
  const inside = text.slice(start, end);
  if (end < 0 || !inside.includes('\n')) return undefined;
  const column = Math.min(start - text.lastIndexOf('\n', start), 2 * MAX_DEPTH);
  const indented = inside.replace(/\n */g, `\n${' '.repeat(column)}`);
  return indented === inside ? undefined : text.slice(0, start) + indented + text.slice(end);
}

function parseOne(written: string, source: Place, firstLine: number, file: YamlFile): Document[] {
  const hint = (): string => hintsFor(written);
  let unclosed: InputError | undefined;
  for (let text: string | undefined = written, repairs = 0; text !== undefined && repairs < MAX_REPAIRS; repairs++) {
    const lineAt = lineFinder(text, firstLine);
    const placeAt = (offset: number): Place => ({ ...source, line: lineAt(offset) });
    const tokens = tokenize(text, placeAt);
    if (typeof tokens === 'number') {
      unclosed = new InputError(`not valid YAML: the ${text[tokens]} here is never closed${hint()}`, placeAt(tokens));
      text = indentContinuation(text, tokens);
      continue;
    }
    const composer = new Composer({ schema: 'failsafe', resolveKnownTags: false, strict: false, uniqueKeys: false });
    return [...composer.compose(tokens)].flatMap(({ contents, errors: [error] }) => {
      if (!error) return contents ? toDocument(contents, placeAt, file) : [];
      const cause = CAUSES[error.code] ?? 'something unexpected stands here; check the indentation and the quotes';
      throw unclosed ?? new InputError(`not valid YAML: ${cause}${hint()}`, placeAt(error.pos[0]));
    });
  }
  throw unclosed;
}

export function parseYaml(text: string, name: string, notices: Notice[]): Document[] {
  // Parsing so many would take a minute.
  const pods = text.match(/^(- | {2})?(\{[^{}\n]*?)?"?kind"?: ?["']?Pod["']?([,}]|$)/gm)?.length ?? 0;
  if (pods > MAX_PODS) throw new InputError(overLimit(pods, MAX_PODS, 'pods'), { file: name });
  const file: YamlFile = { notices, aliasBytes: 0 };
  const lineAt = lineFinder(text);
  let offset = 0;
  let template: string | undefined;
  return text.split(/(?<=\n)(?=---(?:\s|$))/).flatMap((written) => {
    const firstLine = lineAt(offset);
    offset += written.length;
    if (PULLED.test(written)) return [];
    // Helm names a file of crds/ once, however many documents it has.
    template =
      SOURCE.exec(written)?.[1] ?? (template?.includes('/crds/') && DEFINES.test(written) ? template : undefined);
    return parseOne(written, { file: name, ...(template && { template }) }, firstLine, file);
  });
}
