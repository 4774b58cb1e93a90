// Go's random numbers: math/rand, jitter and the order of small maps. Since Go 1.22 all come from `runtime.rand`, which has a
// generator for each thread, and which thread runs is a race. So no seed would do, and the function is replaced.
import { createHash } from 'node:crypto';
import { closeSync, fstatSync, openSync } from 'node:fs';
import { entryPointOf, type Read, type Section, sectionsOf, whole, wordAt } from './elf.ts';
import { type Memory, operand, readerOf } from './memory.ts';

const TABLE_MAGIC = 0xfffffff1;
const INT3 = 0xcc;
const SAMPLE = 64;
/** A linker for C puts some code of its own before Go's. */
const MOST_BEFORE = 2 ** 16;

/** wyrand, on one counter. */
const codeFor = (counter: number): number[] =>
  [
    [0x48, 0xb9, ...operand(counter)], // mov rcx, counter
    [0x48, 0xb8, ...operand(0xa0761d6478bd642fn)], // mov rax, increment
    [0x48, 0x03, 0x01], // add rax, [rcx]
    [0x48, 0x89, 0x01], // mov [rcx], rax
    [0x48, 0xba, ...operand(0xe7037ed1a0b428dbn)], // mov rdx, mask
    [0x48, 0x31, 0xc2], // xor rdx, rax
    [0x48, 0xf7, 0xe2], // mul rdx
    [0x48, 0x31, 0xd0], // xor rax, rdx
    [0xc3], // return rax
  ].flat();

/** The table counts from Go's first function, whose address it need not hold. It is where the padding between functions fits. */
function firstFunctionIn(text: Section, starts: readonly number[]): number | undefined {
  const code = text.read(0, MOST_BEFORE + (starts.at(-1) ?? 0));
  for (let shift = 0; shift < MOST_BEFORE; shift += 16) {
    const padded = starts.filter((start) => code[shift + start - 1] === INT3 && code[shift + start] !== INT3);
    if (padded.length > 0.75 * SAMPLE) return text.address + shift;
  }
  return undefined;
}

/** From the program's entry point. The table of functions is there for stack traces, so a stripped program has it too. */
function distanceToRand(read: Read): number | undefined {
  const sections = sectionsOf(read);
  const [text, section] = [sections.get('.text'), sections.get('.gopclntab') ?? sections.get('.data.rel.ro.gopclntab')];
  if (!text || section?.read(0, 4).readUInt32LE() !== TABLE_MAGIC) return undefined;
  const table = whole(section);
  const [names, functions] = [wordAt(table, 32), wordAt(table, 64)];
  const name = table.indexOf('\0runtime.rand\0', names) + 1 - names;
  const startOf = (index: number): number => table.readUInt32LE(functions + 8 * index);
  for (let index = 0; index < wordAt(table, 8); index++) {
    const record = functions + table.readUInt32LE(functions + 8 * index + 4);
    if (table.readInt32LE(record + 4) !== name || startOf(index + 1) - startOf(index) < codeFor(0).length) continue;
    const sample = Array.from({ length: SAMPLE }, (_, each) => startOf(each + 1));
    const first = firstFunctionIn(text, sample);
    return first === undefined ? undefined : first + startOf(index) - entryPointOf(read);
  }
  return undefined;
}

/** By file, as a table can have tens of megabytes. */
const distances = new Map<string, number | undefined>();

function distanceIn(pid: number): number | undefined {
  const descriptor = openSync(`/proc/${pid}/exe`, 'r');
  try {
    const { dev, ino, ctimeMs } = fstatSync(descriptor);
    const file = `${dev} ${ino} ${ctimeMs}`;
    if (!distances.has(file)) distances.set(file, distanceToRand(readerOf(descriptor)));
    return distances.get(file);
  } finally {
    closeSync(descriptor);
  }
}

/** Gives what seeds them, if the process is one of Go's. It must be parked. */
export function replaceGoRandom(memory: Memory): ((seed: string) => void) | undefined {
  const distance = distanceIn(memory.pid);
  if (distance === undefined) return undefined;
  memory.write(memory.entry + distance, Buffer.from(codeFor(memory.spare)));
  return (seed) => memory.write(memory.spare, createHash('sha256').update(seed).digest().subarray(0, 8));
}
