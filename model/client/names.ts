// The random suffix of a `generateName`. No name is handed out twice in a run.
import { hashText, nameToken } from '../objects/equality.ts';
import type { Choice } from './actions.ts';

/** The random suffixes that generated names have taken, by their prefix. */
export type Names = Map<string, Set<string>>;

const TOKENS = 27 ** 5;

export function generateName(names: Names, prefix: string, choice: Choice): string {
  let used = names.get(prefix);
  if (!used) names.set(prefix, (used = new Set()));
  let token =
    choice.made === undefined ? (choice.wanted ?? (choice.random && nameToken(choice.random(TOKENS)))) : undefined;
  // The default depends on this prefix alone, so that it survives when a trace loses other workloads.
  for (let attempt = used.size; token === undefined || used.has(token); attempt++) {
    token = nameToken(hashText(prefix, attempt));
  }
  used.add(token);
  choice.made ??= token;
  return prefix + token;
}
