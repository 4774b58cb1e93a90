// A child's clock. Go, glibc and all that is built on it read the time through the vDSO, a page that the kernel lends to each
// process. The child's own copy of that page is given functions which return two stored times.
import { readFileSync } from 'node:fs';
import { dynamicSymbolsOf, wordAt } from './elf.ts';
import { type Memory, operand } from './memory.ts';

/** Where each part lies, from the start of the patch. The times are pairs of seconds and their fraction, 8 bytes each. */
const AT = { wall: 0, monotonic: 16, wallMicroseconds: 32, clock_gettime: 48, gettimeofday: 128, time: 160, end: 192 };
const FUNCTIONS = ['clock_gettime', 'gettimeofday', 'time'] as const;

/**
 * Each begins with `lea rax, [the patch's start]`, which is added to these. The wall clock gains a nanosecond at each of its
 * `readings`, as names are made from it: client-go's Events would clash.
 */
const codeFor = (readings: number): Record<(typeof FUNCTIONS)[number], number[][]> => ({
  clock_gettime: [
    [0x85, 0xff], // test edi, edi: CLOCK_REALTIME
    [0x74, 0x0d], // je wall
    [0x83, 0xff, 0x05], // cmp edi, CLOCK_REALTIME_COARSE
    [0x74, 0x08], // je wall
    [0x48, 0x83, 0xc0, AT.monotonic], // add rax, monotonic
    [0x31, 0xc9], // xor ecx, ecx
    [0xeb, 0x10], // jmp copy
    [0x48, 0xb9, ...operand(readings)], // wall: mov rcx, readings
    [0x66, 0xff, 0x01], // inc word [rcx]
    [0x0f, 0xb7, 0x09], // movzx ecx, word [rcx]
    [0x48, 0x8b, 0x10], // copy: mov rdx, [rax]
    [0x48, 0x89, 0x16], // mov [rsi], rdx
    [0x48, 0x03, 0x48, 0x08], // add rcx, [rax + 8]
    [0x48, 0x89, 0x4e, 0x08], // mov [rsi + 8], rcx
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
});

/** An instruction at `from` whose last 4 bytes are the distance from its end to `to`. */
function relative(opcode: readonly number[], from: number, to: number): Buffer {
  const bytes = Buffer.from([...opcode, 0, 0, 0, 0]);
  bytes.writeInt32LE(to - from - bytes.length, opcode.length);
  return bytes;
}

/** The milliseconds in a `timespec`, rounded down. */
export function millisecondsAt(memory: Memory, address: number): number {
  const time = memory.read(address, 16);
  return wordAt(time, 0) * 1000 + Math.floor(wordAt(time, 8) / 1e6);
}

/** The offsets of the functions. They are the kernel's, and a patched page may no longer show them. */
let entries: ReadonlyMap<string, number> | undefined;

export class Vdso {
  /** The monotonic time of a process that was forked from one with this clock. */
  readonly inherited: number | undefined;
  private readonly memory: Memory;
  /** The address of the patch. */
  private readonly patch: number;
  private readonly readings: number;
  private wall = NaN;

  /** The process must be parked, so that no thread is inside the code that this replaces, and stay so until `set`. */
  constructor(memory: Memory) {
    const maps = readFileSync(`/proc/${memory.pid}/maps`, 'latin1');
    const [, from = '', to = ''] = /^(\w+)-(\w+) .*\[vdso\]$/m.exec(maps) ?? [];
    if (!from) throw new Error('the process has no vDSO');
    const base = parseInt(from, 16);
    entries ??= dynamicSymbolsOf((offset, length) => memory.read(base + offset, length));
    this.memory = memory;
    // The end of the last page holds nothing, or else section headers, which no running program reads.
    this.patch = parseInt(to, 16) - AT.end;
    this.readings = memory.spare + 8;
    const code = codeFor(this.readings);
    for (const name of FUNCTIONS) {
      const entry = base + (entries.get(`__vdso_${name}`) ?? NaN);
      if (Number.isNaN(entry)) throw new Error(`the vDSO has no ${name}`);
      const at = this.patch + AT[name];
      const jump = relative([0xe9], entry, at);
      if (memory.read(entry, jump.length).equals(jump))
        this.inherited = millisecondsAt(memory, this.patch + AT.monotonic);
      memory.write(at, Buffer.concat([relative([0x48, 0x8d, 0x05], at, this.patch), Buffer.from(code[name].flat())]));
      memory.write(entry, jump);
    }
  }

  /** In whole milliseconds. */
  set(wall: number, monotonic: number): void {
    const pair = (time: number, unit: number): bigint[] => [Math.floor(time / 1000), (time % 1000) * unit].map(BigInt);
    this.memory.write(this.patch, BigInt64Array.of(...pair(wall, 1e6), ...pair(monotonic, 1e6), ...pair(wall, 1e3)));
    if (wall !== this.wall) this.memory.write(this.readings, Buffer.alloc(2));
    this.wall = wall;
  }
}
