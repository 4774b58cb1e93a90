import type { Refusal } from '../../model/environment/operations/requests.ts';
import { quote } from './words.ts';

/** Why a line failed for an object, which the caller names first. */
export function describeRefusal(refusal: Refusal): string {
  switch (refusal.reason) {
    case 'server':
      return `the API server answers ${refusal.code}: ${refusal.message}`;
    case 'no-match':
      return 'none matches';
    case 'paused':
      return 'it is paused';
    case 'not-paused':
      return 'it is not paused';
    case 'no-container':
      return `it has no container ${quote(refusal.name)}`;
    case 'no-taint':
      return `it has no taint ${refusal.name}`;
    case 'needs-overwrite':
      return `it already has ${refusal.name}; add --overwrite`;
    case 'no-revision':
      return refusal.revision === 0 ? 'it has no earlier revision' : `it has no revision ${refusal.revision}`;
    case 'other-replicas':
      return `it has ${refusal.replicas} replicas, which is not what --current-replicas says`;
  }
}
