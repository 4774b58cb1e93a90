import type { FactOf } from '../../model/client/facts.ts';
import { formatDuration } from '../../model/objects/time.ts';
import { describeId } from '../wording.ts';

/** A clause that can follow a colon. */
export function describeHelmFailure({ failure, timeout }: FactOf<'helm-failed'>): string {
  if (!('object' in failure))
    return failure.reason === 'no-release' ? 'the release is not installed' : 'the release has no such revision';
  const name = ('event' in failure && failure.event ? `the ${failure.event} hook ` : '') + describeId(failure.object);
  const limit = `the timeout of ${formatDuration(timeout)}`;
  switch (failure.reason) {
    case 'refused':
      return `the API server refuses ${name} (${failure.message})`;
    case 'hook-failed':
      return `${name} fails`;
    case 'hook-timeout':
      return `${name} does not end within ${limit}`;
    case 'not-ready':
      return `${name} is not ready within ${limit}`;
    case 'not-gone':
      return `${name} is not gone within ${limit}`;
    case 'not-owned':
      return `${name} exists already, and is not the release's own`;
  }
}
