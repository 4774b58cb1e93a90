// A child's clock. Go, glibc and all that is built on it read the time through the vDSO, a page that the kernel lends to each
// process. The child's own copy of that page is given functions which return two stored times.
import { closeSync, openSync, readFileSync, readSync, writeSync } from 'node:fs';

/** Where each part lies, from the start of the patch. The times are pairs of seconds and their fraction, 8 bytes each. */
const AT = { wall: 0, monotonic: 16, wallMicroseconds: 32, clock_gettime: 48, gettimeofday: 96, time: 128, end: 160 };
const FUNCTIONS = ['clock_gettime', 'gettimeofday', 'time'] as const;

/** Each begins with `lea rax, [the patch's start]`, which is added to these. */
const CODE: Readonly<Record<(typeof FUNCTIONS)[number], readonly (readonly number[])[]>> = {
  clock_gettime: [
    [0x85, 0xff], // test edi, edi: CLOCK_REALTIME
    [0x74, 0x09], // je copy
    [0x83, 0xff, 0x05], // cmp edi, CLOCK_REALTIME_COARSE
    [0x74, 0x04], // je copy
    [0x48, 0x83, 0xc0, AT.monotonic], // add rax, monotonic
    [0x48, 0x8b, 0x10], // copy: mov rdx, [rax]
    [0x48, 0x89, 0x16], // mov [rsi], rdx
    [0x48, 0x8b, 0x50, 0x08], // mov rdx, [rax + 8]
    [0x48, 0x89, 0x56, 0x08], // mov [rsi + 8], rdx
    [0x31, 0xc0, 0xc3], // return 0
  ],
  gettimeofday: [
    [0x48, 0x85, 0xff], // test rdi, rdi
    [0x74, 0x07], // je done
    [0x0f, 0x10, 0x40, AT.wallMicroseconds], // movups xmm0, [rax + wallMicroseconds]
    [0x0f, 0x11, 0x07], // movups [rdi], xmm0
    [0x31, 0xc0, 0xc3], // done: return 0
  ],
  time: [
    [0x48, 0x8b, 0x00], // mov rax, [rax]
    [0x48, 0x85, 0xff], // test rdi, rdi
    [0x74, 0x03], // je done
    [0x48, 0x89, 0x07], // mov [rdi], rax
    [0xc3], // done: return rax
  ],
};

/** An instruction at `from` whose last 4 bytes are the distance from its end to `to`. */
function relative(opcode: readonly number[], from: number, to: number): Buffer {
  const bytes = Buffer.from([...opcode, 0, 0, 0, 0]);
  bytes.writeInt32LE(to - from - bytes.length, opcode.length);
  return bytes;
}

/** The offsets of an ELF image's dynamic symbols, by name. */
function symbolsIn(image: Buffer): Map<string, number> {
  const section = (index: number): number => image.readUInt32LE(0x28) + 64 * index;
  const headers = Array.from({ length: image.readUInt16LE(0x3c) }, (_, index) => section(index));
  const table = headers.find((header) => image.readUInt32LE(header + 4) === 11) ?? 0;
  const names = image.readUInt32LE(section(image.readUInt32LE(table + 40)) + 24);
  const symbols = new Map<string, number>();
  for (let offset = 0; offset < image.readUInt32LE(table + 32); offset += 24) {
    const entry = image.readUInt32LE(table + 24) + offset;
    const name = names + image.readUInt32LE(entry);
    symbols.set(image.toString('latin1', name, image.indexOf(0, name)), image.readUInt32LE(entry + 8));
  }
  return symbols;
}

export class Vdso {
  private readonly memory: number;
  /** The address of the patch. */
  private readonly patch: number;

  /** The child must be parked, so that no thread is inside the code that this replaces. */
  constructor(pid: number, wall: number, monotonic: number) {
    const [, from = '', to = ''] = /^(\w+)-(\w+) .*\[vdso\]$/m.exec(readFileSync(`/proc/${pid}/maps`, 'latin1')) ?? [];
    if (!from) throw new Error('the process has no vDSO');
    const base = parseInt(from, 16);
    const image = Buffer.alloc(parseInt(to, 16) - base);
    this.memory = openSync(`/proc/${pid}/mem`, 'r+');
    readSync(this.memory, image, 0, image.length, base);
    const symbols = symbolsIn(image);
    // The end of the last page holds nothing, or else section headers, which no running program reads.
    const start = image.length - AT.end;
    this.patch = base + start;
    this.set(wall, monotonic);
    for (const name of FUNCTIONS) {
      const entry = symbols.get(`__vdso_${name}`);
      if (entry === undefined) throw new Error(`the vDSO has no ${name}`);
      const at = start + AT[name];
      this.write(base + at, Buffer.concat([relative([0x48, 0x8d, 0x05], at, start), Buffer.from(CODE[name].flat())]));
      this.write(base + entry, relative([0xe9], entry, at));
    }
  }

  /** In whole milliseconds. */
  set(wall: number, monotonic: number): void {
    const pair = (time: number, unit: number): bigint[] => [Math.floor(time / 1000), (time % 1000) * unit].map(BigInt);
    this.write(this.patch, BigInt64Array.from([...pair(wall, 1e6), ...pair(monotonic, 1e6), ...pair(wall, 1e3)]));
  }

  /** The milliseconds in a `timespec` of the child's. */
  timeAt(address: bigint): number {
    const time = new BigInt64Array(2);
    readSync(this.memory, time, 0, time.byteLength, address);
    return Number(time[0]) * 1000 + Math.ceil(Number(time[1]) / 1e6);
  }

  clearTimeAt(address: bigint): void {
    this.write(Number(address), new BigInt64Array(2));
  }

  close(): void {
    closeSync(this.memory);
  }

  private write(address: number, bytes: NodeJS.ArrayBufferView): void {
    writeSync(this.memory, bytes, 0, bytes.byteLength, address);
  }
}
