// Standard output and standard error, which may be on a full disk or have lost their reader.
import { fstatSync, writeFileSync } from 'node:fs';
import type { Output } from './io.ts';

export function isClosedPipe(error: Error): boolean {
  return (error as NodeJS.ErrnoException).code === 'EPIPE';
}

export function outputTo(stream: NodeJS.WriteStream & { fd: number }, capable: boolean): Output {
  let failure: Error | undefined;
  let written = Promise.resolve();
  const fail = (error: unknown): void => void (failure ??= (error ?? undefined) as Error | undefined);
  stream.on('error', fail);
  const isFile = fstatSync(stream.fd).isFile();
  return {
    write(text) {
      if (failure) return;
      try {
        // The stream of a file says nothing when only a part of a text has found room.
        if (isFile) writeFileSync(stream.fd, text);
        else written = new Promise((resolve) => stream.write(text, (error) => resolve(fail(error))));
      } catch (error) {
        fail(error);
      }
    },
    failure: () => written.then(() => failure),
    color: capable && !process.env.NO_COLOR,
    columns: stream.isTTY ? stream.columns || 80 : undefined,
  };
}
