// Upstream: pkg/registry/apps/controllerrevision.
import type { ControllerRevision } from '../objects/apps.ts';
import { isRecord } from '../objects/edit.ts';
import type { KindDefinition } from './kind.ts';
import { refuse } from './validation/errors.ts';
import { immutable } from './validation/immutable.ts';

export const controllerRevisionKind: KindDefinition<ControllerRevision> = {
  kind: 'ControllerRevision',
  checkUpdate: (next, previous) => immutable('ControllerRevision', next, previous, 'data'),
  checkFiner: ({ data }) => refuse(!isRecord(data), 'data', 'is required, and must be an object'),
  gaps: [],
};
