// Upstream: pkg/registry/apps/controllerrevision.
import type { ControllerRevision } from '../objects/apps.ts';
import type { KindDefinition } from './kind.ts';

export const controllerRevisionKind: KindDefinition<ControllerRevision> = {
  kind: 'ControllerRevision',
  gaps: [],
};
