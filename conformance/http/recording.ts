// Requests and a real server's answers, kept so that the model can be checked with no binaries.
import { readFileSync, writeFileSync } from 'node:fs';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import type { Exchange } from './compare.ts';

const FILE = new URL('../recordings/http.json.br', import.meta.url);
const KEPT = 2000;

export const readRecording = (): Exchange[] =>
  JSON.parse(brotliDecompressSync(readFileSync(FILE)).toString()) as Exchange[];

export function writeRecording(exchanges: readonly Exchange[]): void {
  writeFileSync(FILE, brotliCompressSync(JSON.stringify(exchanges.slice(0, KEPT))));
}
