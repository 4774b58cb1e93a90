// Why a node autoscaler adds or removes a node.
import { plural } from '../../invariants/wording.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { nameOf, Weight, type Wording } from './remark.ts';

export const addonWording: Wording = {
  'node-requested': ({ node, pod }) => ({
    text: `finds no room for ${nameOf(pod)}, and asks for a new node, ${nameOf(node)}`,
    weight: Weight.key,
    about: [idOf(pod), idOf(node)],
  }),
  'node-unneeded': ({ node, pods }) => ({
    text: `decides to remove ${node}, ${pods.length > 0 ? `whose ${plural(pods.length, 'pod')} would fit elsewhere` : 'which is empty'}`,
    weight: Weight.key,
    about: [`Node/${node}`, ...pods.map(idOf)],
  }),
};
