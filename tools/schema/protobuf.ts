// Reads the protobuf descriptors that the API server's binary holds: the number of each field, and whether Go has a
// pointer for it. OpenAPI says neither.
import { readFileSync } from 'node:fs';
import { inflateRawSync } from 'node:zlib';
import { type Message, readMessage } from '../../hosts/http/protobuf/wire.ts';
import type { FieldNumbers } from '../../hosts/http/protobuf/decode.ts';
import type { Structs } from './openapi.ts';

const GZIP_HEADER = Buffer.from('1f8b08000000000002ff', 'hex');
/** gogoproto's option `nullable`. */
const NULLABLE = 65001;

type ProtoField = Readonly<{ name: string; number: number; message: string; isPointer: boolean }>;

const partsOf = (message: Message, number: number): Message[] =>
  (message.get(number) ?? []).map((bytes) => readMessage(bytes as Uint8Array));
const textOf = (message: Message, number: number): string =>
  Buffer.from((message.get(number)?.[0] ?? []) as Uint8Array).toString();

/** By their full names. The numbers here are those of descriptor.proto. */
function messagesIn(binary: Buffer): Map<string, ProtoField[]> {
  const messages = new Map<string, ProtoField[]>();
  function add(scope: string, message: Message): void {
    const name = `${scope}.${textOf(message, 1)}`;
    const fields = partsOf(message, 2).map((field) => ({
      name: textOf(field, 1),
      number: Number(field.get(3)?.[0]),
      message: textOf(field, 6),
      isPointer: partsOf(field, 8)[0]?.get(NULLABLE)?.[0] !== 0,
    }));
    messages.set(name, fields);
    for (const nested of partsOf(message, 3)) add(name, nested);
  }
  for (let at = binary.indexOf(GZIP_HEADER); at >= 0; at = binary.indexOf(GZIP_HEADER, at + 1)) {
    const bytes = inflateRawSync(binary.subarray(at + GZIP_HEADER.length));
    if (!bytes.subarray(0, 20).includes('k8s.io/')) continue;
    const file = readMessage(bytes);
    for (const message of partsOf(file, 4)) add(`.${textOf(file, 2)}`, message);
  }
  return messages;
}

/** `ids` has each struct's name in OpenAPI, such as `io.k8s.api.core.v1.Pod`. Corrects `pointer` in `structs`. */
export function readFieldNumbers(
  binary: string,
  structs: Structs,
  ids: ReadonlyMap<string, string>,
): Record<string, FieldNumbers> {
  const messages = messagesIn(readFileSync(binary));
  function numbersOf(struct: string, message: string): FieldNumbers {
    const fields = structs[struct] ?? {};
    const entries = (messages.get(message) ?? []).map(({ name, number, message: inner, isPointer }) => {
      const field = Object.keys(fields).find((each) => each.toLowerCase() === name.toLowerCase());
      const facts = field && fields[field];
      if (!facts) {
        // Go embeds it, so JSON has its fields in line.
        if (!messages.has(inner)) console.log(`${struct} has no field for ${message}.${name}`);
        return [number, numbersOf(struct, inner)];
      }
      if (/^(string|bool|int32|int64|intOrString|quantity)$/.test(facts.type))
        fields[field] = { ...facts, pointer: (isPointer && facts.absent !== 'zero') || undefined };
      return [number, field];
    });
    return Object.fromEntries(entries) as FieldNumbers;
  }
  const messageOf = (id: string): string => id.replace(/^io\.k8s/, '.k8s.io').replaceAll('-', '_');
  return Object.fromEntries([...ids].sort().map(([struct, id]) => [struct, numbersOf(struct, messageOf(id))]));
}
