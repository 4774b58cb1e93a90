import { idOf, isKind, splitId } from '../../model/objects/kinds.ts';
import { type ApiObject, splitKey } from '../../model/objects/meta.ts';
import { BUILT_IN_NAMESPACES, DEFAULT_ACCOUNT } from '../../model/objects/tenancy.ts';
import type { Property } from '../property.ts';
import { whyRefused } from '../diagnosis/refusals.ts';
import { describeId } from '../wording.ts';

function mayBeRefused(object: ApiObject, ids: ReadonlySet<string>): boolean {
  const { namespace } = object.metadata;
  if (object.kind === 'ResourceQuota' || object.kind === 'LimitRange') return true;
  if (namespace && !BUILT_IN_NAMESPACES.includes(namespace) && !ids.has(`Namespace/${namespace}`)) return true;
  const account = (isKind(object, 'Pod') && object.spec.serviceAccountName) || DEFAULT_ACCOUNT;
  return account !== DEFAULT_ACCOUNT && !ids.has(`ServiceAccount/${namespace}/${account}`);
}

export const inputAdmitted: Property = {
  id: 'input-admitted',
  summary: 'Admission accepts every object of the input.',
  explanation:
    'An object that is refused takes no part in a run, so nothing else would speak of it. Judged when the input has a ' +
    'quota or a LimitRange, or lacks a namespace or account under `--set assume-missing=false`. What your later steps ' +
    'bring is not judged, as a step may be meant to fail.',
  remedy: 'Change the object, or the quota, limit or policy that refuses it.',
  applies({ objects }) {
    const ids = new Set(objects.map(idOf));
    return objects.some((object) => mayBeRefused(object, ids));
  },
  on: {
    started: (_fact, { exercised }) => void exercised(),
    'operation-failed'({ object: id, refusal }, { world }) {
      const isReapplied = world.facts.some(({ type }) => type === 'fault');
      if (world.operationsBegun > 0 || isReapplied || refusal.reason !== 'server') return undefined;
      const object = world.config.scenario.objects.find((each) => idOf(each) === id);
      if (!object) return undefined;
      const { message, remedy, site, involved } = whyRefused(world, object, refusal.message);
      return {
        cause: 'create-refused',
        message: `${describeId(id)} is never made: ${message}.`,
        remedy: refusal.code === 404 ? `Add Namespace ${splitKey(splitId(id).key).namespace} to the input.` : remedy,
        site: refusal.code === 404 ? { path: ['metadata', 'namespace'] } : site,
        object: id,
        involved: [id, ...involved],
      };
    },
  },
};
