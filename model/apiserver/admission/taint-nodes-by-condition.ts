// A new Node takes no pods until the node controller has seen it ready. Upstream: plugin/pkg/admission/nodetaint.
import type { Node } from '../../objects/node.ts';
import { type Taint, TaintKey } from '../../objects/taints.ts';
import type { AdmissionPlugin } from './plugin.ts';

const NOT_READY: Taint = { key: TaintKey.notReady, effect: 'NoSchedule' };

export const taintNodesByCondition: AdmissionPlugin = {
  name: 'TaintNodesByCondition',
  kinds: ['Node'],
  mutate(object, previous) {
    const { spec } = object as Node;
    const taints = spec?.taints ?? [];
    if (previous || taints.some(({ key, effect }) => key === NOT_READY.key && effect === NOT_READY.effect))
      return object;
    return { ...object, spec: { ...spec, taints: [...taints, NOT_READY] } };
  },
};
