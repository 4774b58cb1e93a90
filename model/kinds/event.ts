// Upstream: pkg/registry/core/event.
import type { KindDefinition } from './kind.ts';
import { pathSegment } from './validation/names.ts';

export const eventKind: KindDefinition = {
  kind: 'Event',
  checkName: pathSegment,
  createsOnUpdate: true,
};
