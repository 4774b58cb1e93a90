// A protobuf message, read with no schema.
import protobuf from 'protobufjs/minimal.js';

/** Each field's occurrences by its number: a varint as a number, and anything with a length as bytes. */
export type Message = ReadonlyMap<number, readonly (number | Uint8Array)[]>;

/** Throws if the bytes are no message. */
export function readMessage(bytes: Uint8Array): Message {
  const reader = protobuf.Reader.create(bytes);
  const fields = new Map<number, (number | Uint8Array)[]>();
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    const wireType = tag & 7;
    if (wireType !== 0 && wireType !== 2) {
      reader.skipType(wireType);
      continue;
    }
    const values = fields.get(tag >>> 3) ?? [];
    values.push(wireType === 0 ? Number(reader.int64()) : reader.bytes());
    fields.set(tag >>> 3, values);
  }
  return fields;
}
