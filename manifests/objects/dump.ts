// What a dump of a live cluster lacks, although the cluster has it: `kubectl get all` is far from all.
import { isKind, podTemplateOf } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import type { Notice } from '../input.ts';

const LEFT_OUT = [
  { kind: 'Node', name: 'nodes', effect: 'their sizes, labels and taints are made up' },
  { kind: 'PodDisruptionBudget', name: 'pdb', effect: 'no budget holds up a drain' },
] as const;

export function noticeGapsInDump(objects: readonly ApiObject[], notices: Notice[]): void {
  if (!objects.some((object) => object.metadata.uid !== undefined && podTemplateOf(object))) return;
  const lacking = LEFT_OUT.filter(({ kind }) => !objects.some((object) => isKind(object, kind)));
  const kinds = ['all', ...LEFT_OUT.map(({ name }) => name)].join(',');
  // A cluster may have no budgets, and whoever asked for its Nodes has probably asked for those too.
  const level = lacking.some(({ kind }) => kind === 'Node') ? 'warning' : 'note';
  for (const { kind, effect } of lacking) {
    const advice = `\`kubectl get all\` leaves them out; use \`kubectl get ${kinds} -o yaml\``;
    notices.push({ level, message: `this dump of a live cluster has no ${kind}s, so ${effect}. ${advice}` });
  }
}
