// Why a node autoscaler adds or removes a node.
import { idOf } from '../../model/objects/kinds.ts';
import { count } from '../phrases.ts';
import { nameOf, Weight, type Wording } from './remark.ts';

export const addonWording: Wording = {
  'node-requested': ({ node, pod }) => ({
    text: `finds no room for ${nameOf(pod)}, and asks for a new node, ${nameOf(node)}`,
    weight: Weight.key,
    about: [idOf(pod), idOf(node)],
  }),
  'node-unneeded': ({ node, pods }) => ({
    text: `decides to remove ${node}, ${pods.length > 0 ? `whose ${count(pods.length, 'pod')} would fit elsewhere` : 'which is empty'}`,
    weight: Weight.key,
    about: [`Node/${node}`, ...pods.map(idOf)],
  }),
};
