import { controlledBy } from '../../model/apiserver/ownership.ts';
import { listObjects } from '../../model/apiserver/store.ts';
import { cronJobController } from '../../model/controllers/cronjob/cronjob.ts';
import { CONTROLLER_MANAGER } from '../../model/controllers/manager.ts';
import { inFocus } from '../../model/environment/focus.ts';
import { finishedCondition } from '../../model/objects/batch.ts';
import { idOf, isKind } from '../../model/objects/kinds.ts';
import { isTerminating, uidOf } from '../../model/objects/meta.ts';
import type { Property } from '../property.ts';
import { describeId } from '../wording.ts';
import { brings } from './survey.ts';

/** Names of the Jobs that the controller was told exist, and that it has had no excuse to leave unlisted. */
type Known = Set<string>;

export const statusTracksChildren: Property<Known> = {
  id: 'status-tracks-children',
  summary: "At rest, a CronJob's status.active lists every unfinished Job that its controller found already made.",
  explanation:
    'concurrencyPolicy goes by that list. The controller is judged by what it was told: a retried create that got ' +
    'AlreadyExists. If the next tick comes before a retry has gone through, stock Kubernetes loses the Job too, and that ' +
    'is not judged here.',
  remedy:
    'Have the program take a lock of its own, as concurrencyPolicy goes by that list. The controller must list a Job that it finds already made.',
  offByDefault: true,
  applies: (scenario) => brings(scenario, (object) => isKind(object, 'CronJob')),
  state: () => new Set(),
  on: {
    told({ actor, request, reply }, { state }) {
      if (actor !== cronJobController.name || reply.ok) return undefined;
      if (request.verb === 'create' && reply.reason === 'AlreadyExists') state.add(request.object.metadata.name);
      else state.clear();
      return undefined;
    },
    stopped: ({ process }, { state }) => void (process === CONTROLLER_MANAGER && state.clear()),
  },
  atRest({ world, state, exercised }) {
    return listObjects(world.store, 'CronJob').flatMap((cronJob) => {
      if (isTerminating(cronJob) || !inFocus(world, cronJob)) return [];
      const running = controlledBy(world.store, 'Job', cronJob).filter(
        (job) => state.has(job.metadata.name) && !finishedCondition(job) && !isTerminating(job),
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
