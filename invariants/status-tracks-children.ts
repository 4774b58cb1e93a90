import { controlledBy } from '../model/apiserver/ownership.ts';
import { listObjects } from '../model/apiserver/store.ts';
import { SCHEDULED_AT } from '../model/controllers/cronjob/cronjob.ts';
import { CONTROLLER_MANAGER } from '../model/controllers/manager.ts';
import { inFocus } from '../model/environment/focus.ts';
import { finishedCondition } from '../model/objects/batch.ts';
import { idOf, isKind } from '../model/objects/kinds.ts';
import { isTerminating, uidOf } from '../model/objects/meta.ts';
import type { Property } from './property.ts';
import { describeId } from './wording.ts';
import { brings } from './workloads/survey.ts';

export const statusTracksChildren: Property = {
  id: 'status-tracks-children',
  summary: "At rest, a CronJob's status.active lists every unfinished Job that it has started.",
  explanation:
    'concurrencyPolicy goes by that list. Stock Kubernetes breaks this when the status write after a create fails and ' +
    'the next tick comes before the retry, so it is off by default. A Job made by `create job --from` is not judged.',
  remedy:
    'Have the program take a lock of its own, as concurrencyPolicy goes by that list. The controller must list a Job that it finds already made.',
  offByDefault: true,
  applies: (scenario) => brings(scenario, (object) => isKind(object, 'CronJob')),
  atRest({ world, exercised }) {
    return listObjects(world.store, 'CronJob').flatMap((cronJob) => {
      if (isTerminating(cronJob) || !inFocus(world, cronJob)) return [];
      const running = controlledBy(world.store, 'Job', cronJob).filter(
        (job) => job.metadata.annotations?.[SCHEDULED_AT] && !finishedCondition(job) && !isTerminating(job),
      );
      if (running.length > 0) exercised();
      const lost = running.find((job) => !cronJob.status?.active?.some(({ uid }) => uid === uidOf(job)));
      if (!lost) return [];
      const object = idOf(cronJob);
      return {
        cause: 'job-not-listed',
        message: `${describeId(object)} does not list its running ${describeId(idOf(lost))} as active: the status write after the create did not go through, and no later sync recorded the Job.`,
        object,
        involved: [object, idOf(lost)],
        witness: CONTROLLER_MANAGER,
      };
    });
  },
};
