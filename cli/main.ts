// The binary's entry: joins the program to the real process.
import { supportsColor, supportsColorStderr } from 'chalk';
import { Exit, type Io, reasonOf, reportError } from './io.ts';
import { isClosedPipe, outputTo } from './output.ts';
import { main } from './program.ts';

/** A terminal and `npx` each pass the same Ctrl-C on. */
const ECHO_MS = 300;
const INTERRUPTED = 130;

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
  stdout: outputTo(process.stdout, supportsColor !== false),
  stderr: outputTo(process.stderr, supportsColorStderr !== false),
  debug: Boolean(process.env.KUBEWEAVE_DEBUG),
  catchInterrupt,
};

// Node would exit with 1, which means a violation.
process.on('uncaughtException', (error) => process.exit(reportError(error, io)));

// Not process.exit: that would cut off what a pipe has yet to take.
void main(process.argv.slice(2), io).then(async (status) => {
  process.exitCode = status;
  const failure = await io.stdout.failure?.();
  // A reader such as `head` has seen enough.
  if (!failure || isClosedPipe(failure)) return;
  io.stderr.write(`error: cannot write to standard output: ${reasonOf(failure)}\n`);
  process.exitCode = status || Exit.undecided;
});
