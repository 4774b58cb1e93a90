// An uncaught error, in the last lines that a process printed.
import type { ProcessEnd } from '../../model/client/user-controller.ts';

const MOST_FRAMES = 8;

interface Crash {
  /** Where its report begins. */
  readonly at: number;
  readonly headline: string;
  /** The innermost first. */
  readonly frames: readonly string[];
}

type Reader = (lines: readonly string[]) => Crash | undefined;

const matching = (lines: readonly string[], pattern: RegExp): string[] =>
  lines.flatMap((line) => pattern.exec(line)?.slice(1).join(':') ?? []);

const ofGo: Reader = (lines) => {
  const at = lines.findIndex((line) => /^(panic|fatal error): /.test(line));
  return at < 0 ? undefined : { at, headline: lines[at] ?? '', frames: matching(lines.slice(at), /^\t(\S+\.go:\d+)/) };
};

const ofPython: Reader = (lines) => {
  const at = lines.lastIndexOf('Traceback (most recent call last):');
  const report = lines.slice(at + 1);
  const headline = report.find((line) => !line.startsWith(' '));
  if (at < 0 || headline === undefined) return undefined;
  return { at, headline, frames: matching(report, /^ {2}File "(.+)", line (\d+)/).reverse() };
};

const ofNode: Reader = (lines) => {
  const at = /^Node\.js v\d/.test(lines.at(-1) ?? '') ? lines.findLastIndex((line) => /^\w*Error\b/.test(line)) : -1;
  return at < 0
    ? undefined
    : { at, headline: lines[at] ?? '', frames: matching(lines.slice(at), /^ +at (.+?)(?: \{)?$/) };
};

/** `at` is the first line that the end stands for. */
export function crashIn(lines: readonly string[]): Readonly<{ at: number; end: ProcessEnd }> | undefined {
  const crash = ofGo(lines) ?? ofPython(lines) ?? ofNode(lines);
  if (!crash) return undefined;
  const [name = '', ...message] = crash.headline.split(': ');
  const stack = crash.frames.slice(0, MOST_FRAMES);
  return { at: crash.at, end: { how: 'threw', name, message: message.join(': '), stack } };
}
