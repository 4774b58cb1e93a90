// Scripts and what real servers made of them, kept so that the model can be checked with no binaries.
import { readFileSync, writeFileSync } from 'node:fs';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import type { Exchange } from './compare.ts';

/** `name` is a release, or `operators` for the scripts about custom resources and apply. */
const fileOf = (name: string): URL => new URL(`../recordings/store-${name}.json.br`, import.meta.url);

export function readRecording(name: string): Exchange[] {
  return JSON.parse(brotliDecompressSync(readFileSync(fileOf(name))).toString()) as Exchange[];
}

export function writeRecording(name: string, exchanges: readonly Exchange[]): void {
  writeFileSync(fileOf(name), brotliCompressSync(JSON.stringify(exchanges)));
}
