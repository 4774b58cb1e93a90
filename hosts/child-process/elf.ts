// As much of the ELF format as it takes to find a function.

/** Gives so many bytes of an image, from an offset. */
export type Read = (offset: number, length: number) => Buffer;

export interface Section {
  /** Where the image asks to have it loaded. */
  readonly address: number;
  readonly size: number;
  readonly read: Read;
}

const HEADER_SIZE = 64;
const SYMBOL_SIZE = 24;

export const wordAt = (bytes: Buffer, offset: number): number => Number(bytes.readBigUInt64LE(offset));
const textAt = (bytes: Buffer, offset: number): string => bytes.toString('latin1', offset, bytes.indexOf(0, offset));
export const whole = ({ read, size }: Section): Buffer => read(0, size);

export const entryPointOf = (read: Read): number => wordAt(read(0, HEADER_SIZE), 0x18);

export function sectionsOf(read: Read): Map<string, Section> {
  const file = read(0, HEADER_SIZE);
  const sections = Array.from({ length: file.readUInt16LE(0x3c) }, (_, index) => {
    const header = read(wordAt(file, 0x28) + HEADER_SIZE * index, HEADER_SIZE);
    const within: Read = (offset, length) => read(wordAt(header, 24) + offset, length);
    return { name: header.readUInt32LE(0), address: wordAt(header, 16), size: wordAt(header, 32), read: within };
  });
  const names = sections[file.readUInt16LE(0x3e)];
  const text = names && whole(names);
  return new Map(text ? sections.map((section) => [textAt(text, section.name), section]) : []);
}

/** Their addresses, by name. */
export function dynamicSymbolsOf(read: Read): Map<string, number> {
  const sections = sectionsOf(read);
  const [table, names] = ['.dynsym', '.dynstr'].map((name) => sections.get(name)).map((each) => each && whole(each));
  const symbols = new Map<string, number>();
  for (let at = 0; table && names && at < table.length; at += SYMBOL_SIZE)
    symbols.set(textAt(names, table.readUInt32LE(at)), wordAt(table, at + 8));
  return symbols;
}
