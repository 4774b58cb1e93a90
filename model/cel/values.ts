// JSON as CEL sees it. Upstream: `UnstructuredToVal` in apiserver/pkg/cel/common.
import type { Schema } from '../objects/definitions.ts';
import { isRecord } from '../objects/edit.ts';
import { parseNanoseconds } from './formats.ts';
import { cel } from './libraries.ts';

function fromText(text: string, format: string | undefined): unknown {
  if (format === 'date' || format === 'date-time') return new Date(text);
  if (format === 'byte') return Uint8Array.from(Buffer.from(text, 'base64'));
  if (format !== 'duration') return text;
  return cel().evaluate('duration(text)', { text: `${BigInt(Math.round(parseNanoseconds(text) ?? 0))}ns` });
}

/** Without a schema, a whole number is an int. A field that is null is absent. */
export function toCel(value: unknown, schema?: Schema): unknown {
  if (typeof value === 'number') return schema?.type === 'number' || !Number.isInteger(value) ? value : BigInt(value);
  if (typeof value === 'string') return fromText(value, schema?.format);
  if (Array.isArray(value)) return value.map((item: unknown) => toCel(item, schema?.items));
  if (!isRecord(value)) return value;
  const { properties = {}, additionalProperties } = schema ?? {};
  const others = isRecord(additionalProperties) ? additionalProperties : undefined;
  const fields = new Map<string, unknown>();
  for (const [name, inner] of Object.entries(value))
    if (inner !== undefined && inner !== null)
      fields.set(name, toCel(inner, Object.hasOwn(properties, name) ? properties[name] : others));
  return fields;
}
