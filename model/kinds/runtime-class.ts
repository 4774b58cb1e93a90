// Upstream: pkg/apis/node.
import { within } from '../objects/edit.ts';
import type { RuntimeClass } from '../objects/node.ts';
import { canonicalList } from './defaults/quantities.ts';
import type { KindDefinition } from './kind.ts';
import { all, at, type Errors, required } from './validation/errors.ts';
import { immutable } from './validation/immutable.ts';
import { checkLabels } from './validation/metadata.ts';
import { dnsLabel } from './validation/names.ts';
import { checkAmounts } from './validation/resources.ts';
import { checkTolerations } from './validation/scheduling.ts';

function check({ handler, overhead, scheduling }: RuntimeClass): Errors {
  return all(
    at('handler', all(required(handler), dnsLabel(handler))),
    at('overhead.podFixed', checkAmounts(overhead?.podFixed)),
    at('scheduling.nodeSelector', checkLabels(scheduling?.nodeSelector)),
    at('scheduling.tolerations', checkTolerations(scheduling?.tolerations)),
  );
}

export const runtimeClassKind: KindDefinition<RuntimeClass> = {
  kind: 'RuntimeClass',
  defaults: (object) => within(object, 'overhead', (overhead) => within(overhead, 'podFixed', canonicalList)),
  check,
  checkUpdate: (next, previous) => all(check(next), immutable('RuntimeClass', next, previous, 'handler')),
  createsOnUpdate: true,
  needsResourceVersion: true,
  gaps: [],
};
