// What a child prints, line by line, and how much of it is kept.
import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import type { ProcessEnd } from '../../model/client/user-controller.ts';
import { crashIn } from './crashes.ts';

const MOST_LINES = 400;
const LONGEST_LINE = 2000;

export class Output {
  /** How much it has printed in all. */
  bytes = 0;
  private readonly decoder = new StringDecoder();
  private lines: string[] = [];
  private unfinished = '';

  add(chunk: Buffer): void {
    this.bytes += chunk.length;
    const lines = (this.unfinished + this.decoder.write(chunk)).split('\n').map((line) => line.slice(0, LONGEST_LINE));
    this.unfinished = lines.pop() ?? '';
    this.lines = [...this.lines, ...lines.filter((line) => line.trim() !== '')].slice(-MOST_LINES);
  }

  /** The lines since the last call, without the colours and tabs that loggers like. */
  take(): string[] {
    return this.lines.splice(0).map((line) => stripVTControlCharacters(line).replaceAll('\t', ' '));
  }

  /** Among the lines that have not been taken. */
  find(pattern: RegExp): string | undefined {
    return this.lines.find((line) => pattern.test(line));
  }

  endWith(code: number): ProcessEnd {
    this.add(Buffer.from('\n'));
    const crash = code === 0 ? undefined : crashIn(this.lines);
    if (crash) this.lines.length = crash.at;
    return crash?.end ?? { how: 'exited', code };
  }
}
