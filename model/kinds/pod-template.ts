// Upstream: pkg/registry/core/podtemplate.
import type { KindDefinition } from './kind.ts';

export const podTemplateKind: KindDefinition = {
  kind: 'PodTemplate',
  returnedWhenDeleted: true,
};
