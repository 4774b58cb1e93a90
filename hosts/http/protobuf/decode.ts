// The protobuf body of a request, as the JSON that the same client would have sent. Go's clients write built-in kinds
// so, and take JSON in reply. Upstream: apimachinery/pkg/runtime/serializer/protobuf.
import type { Json } from '../../../model/objects/edit.ts';
import { type Type, typeAt, typeOfKind } from '../../../model/objects/schema/types.ts';
import { SECOND, toTimestamp } from '../../../model/objects/time.ts';
import { fieldNumbers } from './field-numbers.ts';
import { type Message, readMessage } from './wire.ts';

/** A struct's fields by number. Those of a struct that Go embeds in it are nested. */
export interface FieldNumbers {
  readonly [number: number]: string | FieldNumbers;
}

type Value = number | Uint8Array | undefined;

const bytesOf = (value: Value): Buffer => Buffer.from(value instanceof Uint8Array ? value : []);
const last = (message: Message, number: number): Value => message.get(number)?.at(-1);
const textAt = (message: Message, number: number): string => bytesOf(last(message, number)).toString();

/** The types that are a message of their own in protobuf, and a plain value in JSON. A zero time has no fields. */
const WRAPPED: Readonly<Partial<Record<Type['shape'], (message: Message) => unknown>>> = {
  quantity: (message) => textAt(message, 1),
  intOrString: (message) => (last(message, 1) === 1 ? textAt(message, 3) : (last(message, 2) ?? 0)),
  time: (message) => (message.size > 0 ? toTimestamp(Number(last(message, 1)) * SECOND) : undefined),
  microTime(message) {
    const micros = String(Math.floor(Number(last(message, 2) ?? 0) / 1000)).padStart(6, '0');
    return message.size > 0 ? toTimestamp(Number(last(message, 1)) * SECOND).replace('Z', `.${micros}Z`) : undefined;
  },
  any: (message): unknown => (textAt(message, 1) ? JSON.parse(textAt(message, 1)) : undefined),
  // A map cannot hold a list but in a message.
  list: (message) => message.get(1)?.map((item) => bytesOf(item).toString()) ?? [],
};

function readValue(value: Value, type: Type): unknown {
  if (type.shape === 'string') return bytesOf(value).toString();
  if (type.shape === 'bytes') return bytesOf(value).toString('base64');
  if (type.shape === 'bool') return value === 1;
  if (type.shape === 'int32' || type.shape === 'int64') return value;
  const message = readMessage(bytesOf(value));
  const wrapped = WRAPPED[type.shape];
  return wrapped ? wrapped(message) : readStruct(message, type, fieldNumbers[type.type] ?? {});
}

function readField(values: readonly Value[], type: Type): unknown {
  if (type.shape === 'list') return values.map((item) => readValue(item, type.item()));
  if (type.shape !== 'map') return readValue(values.at(-1), type);
  const entries = values.map((entry) => readMessage(bytesOf(entry)));
  return Object.fromEntries(entries.map((entry) => [textAt(entry, 1), readValue(last(entry, 2), type.item())]));
}

function readStruct(message: Message, type: Type, numbers: FieldNumbers): Json {
  const result: Record<string, unknown> = {};
  for (const [number, values] of message) {
    const name = numbers[number];
    if (typeof name === 'object') Object.assign(result, readStruct(readMessage(bytesOf(values.at(-1))), type, name));
    if (typeof name !== 'string') continue;
    const field = typeAt(type, name);
    const value = readField(values, field);
    // The encoder writes every field that is no pointer, zero or not.
    if (value || (value !== undefined && field.pointer)) result[name] = value;
  }
  return result;
}

/** Throws if the body is damaged. */
export function fromProtobuf(body: Uint8Array): Json {
  if (bytesOf(body.subarray(0, 4)).toString() !== 'k8s\0') throw new RangeError('the body is not protobuf');
  const envelope = readMessage(body.subarray(4));
  const head = readMessage(bytesOf(last(envelope, 1)));
  const apiVersion = textAt(head, 1);
  const kind = textAt(head, 2);
  const type = typeOfKind(kind, apiVersion);
  return { apiVersion, kind, ...(readValue(last(envelope, 2), type) as Json) };
}
