// The options of `--exhaustive`, and what cannot go with it.
import { InputError } from '../input-error.ts';
import type { Loaded, SearchOptions } from '../input.ts';
import type { Options } from './options.ts';

export const LEAST = { maxDelays: 0, maxJumps: 0, maxCreates: 0, maxStates: 1 };

export function exhaustiveOptionsOf(options: Options): Loaded['search'] {
  const { exhaustive, maxDelays, maxJumps, maxCreates, maxStates } = options;
  const refuse = (name: keyof SearchOptions, cause: string): never => {
    throw new InputError(cause, options.placeOf(name));
  };
  // A document may hold the options of both searches, and leave the choice to a flag.
  const isFlag = (name: keyof SearchOptions): boolean =>
    options[name] !== undefined && options.placeOf(name).file.startsWith('--');
  for (const [name, least] of Object.entries(LEAST) as [keyof typeof LEAST, number][]) {
    const value = options[name];
    const orAll = name === 'maxDelays' ? ', or all' : '';
    const isValid = value === 'all' ? orAll !== '' : Number.isSafeInteger(value) && Number(value) >= least;
    if (value !== undefined && !isValid) refuse(name, `expected a whole number, ${least} or more${orAll}`);
    if (!exhaustive && isFlag(name)) refuse(name, 'this bounds --exhaustive, which is not given');
  }
  if (!exhaustive) return {};
  if ((options.controller ?? options.command) !== undefined)
    refuse('exhaustive', 'the state of your own controller cannot be copied or compared, so it can only be sampled');
  if (isFlag('runs')) refuse('runs', '--exhaustive counts states, not runs; its caps are --max-states and --time');
  return { exhaustive, maxDelays, maxJumps, maxCreates, maxStates, isFaultsDefault: options.maxFaults === undefined };
}
