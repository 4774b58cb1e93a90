// What the commands that look at the cluster share.
import { parseTarget } from '../../../manifests/lines/targets.ts';
import { type Arguments, LineError } from '../../../manifests/lines/words.ts';
import type { Session } from './session.ts';

export interface Table {
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

/** Takes from `args` the words that it uses, and changes nothing. */
export type Look = (session: Session, args: Arguments) => Table;

export function parseKind(word = ''): string {
  const target = parseTarget(`${word}/any`);
  if (typeof target === 'string') throw new LineError(`there is no kind "${word}"`);
  return target.kind;
}
