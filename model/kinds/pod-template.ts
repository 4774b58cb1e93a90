// Upstream: pkg/registry/core/podtemplate.
import { within } from '../objects/edit.ts';
import { deepEqual } from '../objects/equality.ts';
import type { ApiObject } from '../objects/meta.ts';
import type { PodTemplate } from '../objects/pod.ts';
import { templateDefaults } from './defaults/pod.ts';
import type { KindDefinition } from './kind.ts';
import { at } from './validation/errors.ts';
import { checkTemplate } from './validation/pod.ts';

export const podTemplateKind: KindDefinition<ApiObject & Readonly<{ template?: PodTemplate }>> = {
  kind: 'PodTemplate',
  defaults: (object) => within(object, 'template', templateDefaults),
  check: ({ template }) => at('template', checkTemplate(template)),
  isNewGeneration: (next, previous) => !deepEqual(next.template, previous.template),
  returnedWhenDeleted: true,
};
