// Says what to do about a create that the API server keeps refusing.
import { limitRangesOf } from '../model/apiserver/admission/limit-ranger.ts';
import type { World } from '../model/environment/world.ts';
import { idOf } from '../model/objects/kinds.ts';
import { type ApiObject, makeKey } from '../model/objects/meta.ts';
import { describeId } from './wording.ts';
import type { Diagnosis } from './workloads/rules.ts';

/** The start of a refusal, which names the object behind it; that object's kind; and what to change. */
const KNOWN: readonly (readonly [RegExp, string, (name: string) => string])[] = [
  [
    /exceeded quota: ([^,]+),/,
    'ResourceQuota',
    (name) => `Raise ${name}, or lower the replicas or what each pod asks for.`,
  ],
  [
    /failed quota: ([^:]+):/,
    'ResourceQuota',
    (name) => `Give every container the requests and limits that ${name} counts, or add a LimitRange with defaults.`,
  ],
  [
    /LimitRange ([^:]+):/,
    'LimitRange',
    (name) => `Bring the requests and limits within the bounds of ${name}, or widen those.`,
  ],
  [
    /serviceaccount "(.+)" not found/,
    'ServiceAccount',
    (name) => `Create ${name}, or name another in serviceAccountName.`,
  ],
];

export function whyRefused({ store }: World, workload: ApiObject, refusal: string): Diagnosis {
  const diagnosis = { cause: 'create-refused', message: `the API server refuses the create (${refusal})` };
  for (const [pattern, kind, remedy] of KNOWN) {
    const name = pattern.exec(refusal)?.[1];
    if (name === undefined) continue;
    const id = `${kind}/${makeKey(workload.metadata.namespace, name)}`;
    return { ...diagnosis, remedy: remedy(describeId(id)), involved: [id] };
  }
  // The template was valid, so the limit that its request exceeds is a default.
  const range = limitRangesOf(store, workload).find(({ spec }) => spec?.limits?.some((item) => item.default));
  if (range && refusal.includes('is more than the limit of')) {
    const name = describeId(idOf(range));
    return {
      ...diagnosis,
      message: `${diagnosis.message}, where the limit is the default of ${name}`,
      remedy: `Give the container a limit of its own, or raise the default of ${name}.`,
      involved: [idOf(range)],
    };
  }
  return { ...diagnosis, remedy: 'Change the template, or the quota, limit or policy that refuses it.', involved: [] };
}
