// The known ways in which the model's answers differ. Any other difference fails the comparison.
import { minorOf } from '../../../model/releases/numbers.ts';
import { ACCIDENTS } from './accidents.ts';
import type { Limit } from './limit.ts';
import { NOT_MODELLED } from './not-modelled.ts';
import { OF_OLDER_RELEASES } from './older-releases.ts';

export interface Disagreement {
  readonly release: string;
  /** Such as `Pod create Container.image`. */
  readonly request: string;
  /** The body, as JSON. */
  readonly sent: string;
  /** Such as `code: 201, really 422`. */
  readonly difference: string;
  /** The messages of their refusals. */
  readonly model: string;
  readonly real: string;
}

const LIMITS = [...NOT_MODELLED, ...ACCIDENTS, ...OF_OLDER_RELEASES];

export function limitOf(disagreement: Disagreement): string | undefined {
  const minor = minorOf(disagreement.release);
  const holds = ({ from = 0, before = Infinity, ...limit }: Limit): boolean =>
    minor >= from &&
    minor < before &&
    (['request', 'sent', 'difference', 'model', 'real'] as const).every(
      (part) => limit[part]?.test(disagreement[part]) ?? true,
    );
  return LIMITS.find(holds)?.why;
}
