// JSON, one value or several in a row. Large dumps are JSON, and JSON.parse is a hundred times as fast as a YAML parser.
import type { Path } from '../../model/kinds/validation/errors.ts';
import { addIfNew } from '../../model/objects/sets.ts';
import { InputError, type Place } from '../input-error.ts';
import type { Notice } from '../input.ts';
import { MAX_DEPTH, TOO_DEEP } from '../limits.ts';
import { type Document, lineFinder, plainCopy } from './document.ts';

function skip(text: string, from: number, characters: string): number {
  let at = from;
  while (at < text.length && characters.includes(text.charAt(at))) at++;
  return at;
}

function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

interface Observer {
  repeatedKey(offset: number): void;
  tooDeep(offset: number): never;
}

/** Where the value that begins at `start` ends. It follows only brackets and strings: JSON.parse judges the rest. */
function endOfValue(text: string, start: number, observer?: Observer): number {
  const open: (Set<string> | undefined)[] = [];
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      const end = endOfString(text, at);
      const keys = open.at(-1);
      if (keys && text[end] === ':' && !addIfNew(keys, text.slice(at, end))) observer?.repeatedKey(at);
      at = end - 1;
    } else if (character === '{' || character === '[') {
      if (open.push(observer && character === '{' ? new Set() : undefined) > MAX_DEPTH) observer?.tooDeep(at);
    } else if (character === '}' || character === ']') {
      if (open.length === 0) return at;
      open.pop();
      if (open.length === 0) return at + 1;
    } else if (character === ',' && open.length === 0) {
      return at;
    }
  }
  return text.length;
}

type Member = Readonly<{ offset: number; value: number }>;

function membersAt(text: string, start: number): ReadonlyMap<string, Member> {
  const members = new Map<string, Member>();
  if (text[start] !== '{' && text[start] !== '[') return members;
  for (let offset = skip(text, start + 1, ' \t\n'); !'}]'.includes(text.charAt(offset));) {
    const keyEnd = text[start] === '{' ? endOfString(text, offset) : offset;
    const value = skip(text, keyEnd, ' \t\n:');
    const key = keyEnd > offset ? (JSON.parse(text.slice(offset, keyEnd)) as string) : String(members.size);
    members.set(key, { offset, value });
    offset = skip(text, endOfValue(text, value), ' \t\n,');
  }
  return members;
}

/** Undefined if the text is not JSON; it may still be YAML in flow style. */
export function parseJson(text: string, file: string, notices: Notice[]): Document[] | undefined {
  let start = skip(text, 0, ' \t\n');
  if (text[start] !== '{' && text[start] !== '[') return undefined;
  const lineAt = lineFinder(text);
  const placeAt = (offset: number): Place => ({ file, line: lineAt(offset) });
  const known = new Map<number, ReadonlyMap<string, Member>>();
  const locate = (root: number, path: Path): Place => {
    let member: Member = { offset: root, value: root };
    for (const part of path) {
      if (!known.has(member.value)) known.set(member.value, membersAt(text, member.value));
      const inner = known.get(member.value)?.get(String(part));
      if (!inner) break;
      member = inner;
    }
    return placeAt(member.offset);
  };
  const warnings: Notice[] = [];
  const observer: Observer = {
    repeatedKey: (offset) => warnings.push(repeatedKey(placeAt(offset))),
    tooDeep(offset) {
      throw new InputError(TOO_DEEP, placeAt(offset));
    },
  };
  const documents: Document[] = [];
  while (start < text.length) {
    const root = start;
    const end = endOfValue(text, root, observer);
    let parsed: unknown;
    try {
      parsed = JSON.parse(text.slice(root, end));
    } catch {
      return undefined;
    }
    documents.push({ value: plainCopy(parsed, placeAt(root)), placeOf: (path) => locate(root, path) });
    start = skip(text, end, ' \t\n');
  }
  for (const warning of warnings) notices.push(warning);
  return documents;
}

/** The key is not named: in a damaged Secret it could be data. */
export function repeatedKey(place: Place): Notice {
  return { level: 'warning', message: 'this key repeats an earlier one, and replaces it', place };
}
