// Words for errors.
import { getSystemErrorMap } from 'node:util';
import { InputError } from '../manifests/input-error.ts';
import { OutOfMemory } from './memory.ts';

/** Whether its message says all. Any other error is a bug in kubeweave. */
export function isExpected(error: unknown): error is Error {
  return error instanceof InputError || error instanceof OutOfMemory;
}

/** For a warning about an error that a check outlives. */
export function describeError(error: unknown): string {
  if (isExpected(error)) return error.message;
  const text = error instanceof Error ? (process.env.KUBEWEAVE_DEBUG && error.stack) || error.message : String(error);
  return `internal error, a bug in kubeweave: ${text}`;
}

/** `no space left on device`, without Node's code and system call. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? error.message;
}
