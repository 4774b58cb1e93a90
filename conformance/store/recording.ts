// Scripts and what real servers made of them, kept so that the model can be checked with no binaries.
import { readFileSync, writeFileSync } from 'node:fs';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import type { Exchange } from './compare.ts';

const fileOf = (kubernetes: string): URL => new URL(`../recordings/store-${kubernetes}.json.br`, import.meta.url);

export function readRecording(kubernetes: string): Exchange[] {
  return JSON.parse(brotliDecompressSync(readFileSync(fileOf(kubernetes))).toString()) as Exchange[];
}

export function writeRecording(kubernetes: string, exchanges: readonly Exchange[]): void {
  writeFileSync(fileOf(kubernetes), brotliCompressSync(JSON.stringify(exchanges)));
}
