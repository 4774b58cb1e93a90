import type { Property } from '../property.ts';
import { workloadRules } from './index.ts';
import { brings, rulesOf } from './survey.ts';

export const rolloutBounds: Property = {
  id: 'rollout-bounds',
  summary: 'A rollout keeps to maxSurge and maxUnavailable.',
  explanation:
    'Each step of a rollout is judged by what its controller knew when it decided. The pods that really exist can be ' +
    'more (terminating ones do not count) or fewer (some fail); min-available judges those. Scaling in the middle of a ' +
    'rollout is not judged.',
  remedy:
    'Start a rollout only once the one before it has ended. The controller must not count a pod that it has already scaled away as available.',
  applies: (scenario) => brings(scenario, (object) => rulesOf(object)?.bounds !== undefined),
  // Each kind judges facts of its own controller, so no two handle the same type.
  on: workloadRules.reduce<Property['on']>((handlers, rules) => ({ ...handlers, ...rules.bounds }), {}),
};
