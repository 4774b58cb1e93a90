// The memory of a process that this one has started, as /proc shows it.
import { closeSync, openSync, readFileSync, readSync, writeSync } from 'node:fs';
import { type Read, wordAt } from './elf.ts';

const AT_ENTRY = 9;
const AT_RANDOM = 25;

export function readerOf(descriptor: number): Read {
  return (offset, length) => {
    const bytes = Buffer.alloc(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, offset));
  };
}

export class Memory {
  readonly pid: number;
  readonly read: Read;
  /** Where its program was entered. */
  readonly entry: number;
  /** 16 bytes that the process itself may write: the kernel's seed, which a runtime reads only as it starts. */
  readonly spare: number;
  private readonly descriptor: number;

  constructor(pid: number) {
    const vector = readFileSync(`/proc/${pid}/auxv`);
    const given = new Map<number, number>();
    for (let at = 0; at < vector.length; at += 16) given.set(wordAt(vector, at), wordAt(vector, at + 8));
    this.pid = pid;
    this.entry = given.get(AT_ENTRY) ?? NaN;
    this.spare = given.get(AT_RANDOM) ?? NaN;
    this.descriptor = openSync(`/proc/${pid}/mem`, 'r+');
    this.read = readerOf(this.descriptor);
  }

  /** After an `exec`, the process has other memory. */
  get isGone(): boolean {
    return this.read(this.spare, 1).length === 0;
  }

  /** Also into code, of which the process then has its own copy. */
  write(address: number, bytes: NodeJS.ArrayBufferView): void {
    writeSync(this.descriptor, bytes, 0, bytes.byteLength, address);
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

/** An operand of 8 bytes, for machine code. */
export const operand = (value: number | bigint): number[] => [
  ...new Uint8Array(BigUint64Array.of(BigInt(value)).buffer),
];
