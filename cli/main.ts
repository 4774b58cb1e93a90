// The binary's entry: joins the program to the real process.
import { supportsColor, supportsColorStderr } from 'chalk';
import { Exit, type Io, type Output, reasonOf, reportError } from './io.ts';
import { main } from './program.ts';

/** A terminal and `npx` each pass the same Ctrl-C on. */
const ECHO_MS = 300;
const INTERRUPTED = 130;

function output(stream: NodeJS.WriteStream, capable: boolean): Output {
  return {
    write: (text) => void (stream.writable && stream.write(text)),
    color: capable && !process.env.NO_COLOR,
    columns: stream.isTTY ? stream.columns || 80 : undefined,
  };
}

function catchInterrupt(): AbortSignal {
  const controller = new AbortController();
  let first = Infinity;
  const interrupt = (): void => {
    if (performance.now() - first > ECHO_MS) process.exit(INTERRUPTED);
    first = Math.min(first, performance.now());
    controller.abort();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  return controller.signal;
}

const io: Io = {
  stdout: output(process.stdout, supportsColor !== false),
  stderr: output(process.stderr, supportsColorStderr !== false),
  debug: Boolean(process.env.KUBEWEAVE_DEBUG),
  catchInterrupt,
};

let outputLost = false;
process.stderr.on('error', () => {});
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has seen enough.
  if (error.code === 'EPIPE' || outputLost) return;
  outputLost = true;
  io.stderr.write(`error: cannot write to standard output: ${reasonOf(error)}\n`);
  process.exitCode ||= Exit.undecided;
});
// Node would exit with 1, which means a violation.
process.on('uncaughtException', (error) => process.exit(reportError(error, io)));

// Not process.exit: that would cut off what a pipe has yet to take.
void main(process.argv.slice(2), io).then((status) => {
  process.exitCode = status || (outputLost ? Exit.undecided : Exit.ok);
});
