// What a change to the status of a Job or a CronJob means.
import { plural, series } from '../../invariants/wording.ts';
import { type CronJob, type Job, uncountedPods } from '../../model/objects/batch.ts';
import { isKind } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { nameOf, type News, Weight } from './remark.ts';

function jobNews(previous: Job, next: Job): News | undefined {
  const name = nameOf(next);
  const noted = uncountedPods(next).filter((uid) => !uncountedPods(previous).includes(uid));
  if (noted.length > 0) {
    const pods = plural(noted.length, 'finished pod');
    return {
      did: `notes ${pods} for counting in the status of ${name}`,
      seen: `${name} with ${pods} to count`,
      weight: Weight.minor,
    };
  }
  const raised = (['succeeded', 'failed'] as const)
    .filter((field) => (next.status?.[field] ?? 0) !== (previous.status?.[field] ?? 0))
    .map((field) => plural(next.status?.[field] ?? 0, `${field} pod`));
  if (raised.length === 0) return undefined;
  return { did: `counts ${series(raised)} for ${name}`, seen: `${name} with ${series(raised)}`, weight: Weight.minor };
}

function cronJobNews(previous: CronJob, next: CronJob): News | undefined {
  const active = ({ status }: CronJob): string[] => status?.active?.map(({ name }) => `Job ${name}`) ?? [];
  const added = series(active(next).filter((job) => !active(previous).includes(job)));
  if (!added) return undefined;
  const name = nameOf(next);
  return {
    did: `lists ${added} as active in ${name}`,
    seen: `${added} listed as active in ${name}`,
    weight: Weight.routine,
  };
}

export function batchNews(previous: ApiObject, next: ApiObject): News | undefined {
  if (isKind(next, 'Job')) return jobNews(previous as Job, next);
  return isKind(next, 'CronJob') ? cronJobNews(previous as CronJob, next) : undefined;
}
