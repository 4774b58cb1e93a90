// Reads one `--do` line.
import type { Operation } from '../../model/environment/operations/operation.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { InputError, type Place } from '../input-error.ts';

export interface LineContext {
  /** Where the line was written. */
  readonly place: Place;
  readonly namespace: string;
  /** The input's objects and nodes, and those that earlier steps bring. A line that can never find its target is refused. */
  readonly objects: readonly ApiObject[];
  /** Loads the manifests that a line names with `-f`. */
  readFile(path: string, namespace: string): readonly ApiObject[];
}

export function parseLine(line: string, context: LineContext): Operation {
  if (line === 'settle') return { line, verb: 'settle' };
  throw new InputError(`cannot do "${line}"`, context.place);
}
