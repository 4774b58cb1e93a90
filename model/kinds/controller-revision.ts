// Upstream: pkg/registry/apps/controllerrevision.
import type { ControllerRevision } from '../objects/apps.ts';
import type { KindDefinition } from './kind.ts';
import { immutable } from './validation/immutable.ts';

export const controllerRevisionKind: KindDefinition<ControllerRevision> = {
  kind: 'ControllerRevision',
  checkUpdate: (next, previous) => immutable(next, previous, 'data'),
  gaps: [],
};
