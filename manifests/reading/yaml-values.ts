// From a YAML syntax tree to JSON: scalars, aliases and merge keys, each within its limit.
import { type Alias, isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { isRecord } from '../../model/objects/edit.ts';
import type { Path } from '../../model/kinds/validation/errors.ts';
import { InputError, type Place } from '../input-error.ts';
import type { Notice } from '../input.ts';
import { MAX_ALIAS_BYTES, MAX_DEPTH, TOO_DEEP } from '../limits.ts';
import type { Document } from './document.ts';
import { repeatedKey } from './json.ts';
import { noteNull } from './nulls.ts';
import { resolvePlain } from './scalars.ts';

const JOINED = 'if another object begins here, it replaces the one before it; put --- between them';

export interface YamlFile {
  readonly notices: Notice[];
  aliasBytes: number;
}

export const TEMPLATE_HINT = 'this looks like a template: render it first (helm template, envsubst)';

const TAG = 'tag:yaml.org,2002:';

function scalarValue({ value, type, tag }: Scalar): unknown {
  const text = String(value ?? '');
  if (tag === `${TAG}binary`) return Buffer.from(text, 'base64').toString();
  const typed = tag === undefined ? type === 'PLAIN' : ['int', 'float', 'bool', 'null'].includes(tag.slice(TAG.length));
  return typed ? resolvePlain(text) : text;
}

export function toDocument(root: ParsedNode, placeAt: (offset: number) => Place, file: YamlFile): Document {
  const anchors = new Map<string, ParsedNode>();
  const targets = new Map<Alias, ParsedNode>();
  const refuse = (cause: string, node: ParsedNode): never => {
    throw new InputError(cause, placeAt(node.range[0]));
  };

  /** `via` is the outermost alias that is being expanded. */
  function convert(node: ParsedNode | null, depth: number, via?: ParsedNode): unknown {
    if (node === null) return null;
    if (depth > MAX_DEPTH) refuse(via ? `this alias holds itself, or ${TOO_DEEP}` : TOO_DEEP, via ?? node);
    if (via) {
      file.aliasBytes += 16 + (isScalar(node) ? String(node.value).length : 0);
      if (file.aliasBytes > MAX_ALIAS_BYTES) refuse(`aliases expand to more than ${MAX_ALIAS_BYTES >> 20} MiB`, via);
    } else if (node.anchor) {
      anchors.set(node.anchor, node);
    }
    if (isAlias(node)) {
      const target = targets.get(node) ?? anchors.get(node.source);
      if (!target) return refuse('this alias has no anchor before it; text that starts with * needs quotes', node);
      targets.set(node, target);
      return convert(target, depth, via ?? node);
    }
    if (isMap(node)) return convertMap(node, depth + 1, via);
    if (isSeq(node)) return node.items.map((item) => convert(item, depth + 1, via));
    const value = scalarValue(node);
    return Number.isNaN(value) ? refuse('holds a number that is not finite', node) : value;
  }

  // In kubectl a merge overrides the keys that stand before it, unlike in the YAML specification.
  function convertMap(map: YAMLMap.Parsed, depth: number, via?: ParsedNode): Record<string, unknown> {
    const fields = new Map<string, unknown>();
    const written = new Set<string>();
    for (const pair of map.items) {
      const key = convert(pair.key, depth, via);
      if (typeof key === 'object')
        refuse(key ? `a key is not text; ${TEMPLATE_HINT}` : 'a key is empty', pair.key ?? map);
      const value = convert(pair.value, depth, via);
      if (key === '<<' && isScalar(pair.key) && pair.key.type === 'PLAIN') {
        for (const source of [value].flat().reverse()) {
          if (!isRecord(source)) return refuse('<< merges only maps', pair.key);
          for (const [name, inner] of Object.entries(source)) fields.set(name, inner);
        }
        continue;
      }
      const name = String(key);
      if (written.has(name) && !via) {
        const notice = repeatedKey(placeAt(pair.key.range[0]));
        const joinsObjects = name === 'kind' && written.has('metadata') && written.has('apiVersion');
        file.notices.push(joinsObjects ? { ...notice, message: JOINED } : notice);
      }
      written.add(name);
      fields.set(name, value);
    }
    const result: Record<string, unknown> = {};
    fields.delete('__proto__');
    for (const [name, value] of fields) {
      if (value === null) noteNull(result, name);
      else result[name] = value;
    }
    return result;
  }

  function child(
    parent: ParsedNode | null,
    part: string | number,
  ): { offset: number; node: ParsedNode | null } | undefined {
    const node = isAlias(parent) ? targets.get(parent) : parent;
    if (isSeq<ParsedNode>(node)) {
      const item = node.items[Number(part)];
      return item && { offset: item.range[0], node: item };
    }
    if (!isMap<ParsedNode, ParsedNode | null>(node)) return undefined;
    for (const { key, value } of node.items.toReversed()) {
      if (!isScalar(key)) continue;
      if (key.value === part) return { offset: key.range[0], node: value };
      if (key.value !== '<<') continue;
      const merged = (isSeq<ParsedNode>(value) ? value.items : [value]).map((source) => child(source, part));
      if (merged.some(Boolean)) return merged.find(Boolean);
    }
    return undefined;
  }

  function placeOf(path: Path): Place {
    let found: NonNullable<ReturnType<typeof child>> = { offset: root.range[0], node: root };
    for (const part of path) {
      const inner = child(found.node, part);
      if (!inner) break;
      found = inner;
    }
    return placeAt(found.offset);
  }

  return { value: convert(root, 0), placeOf };
}
