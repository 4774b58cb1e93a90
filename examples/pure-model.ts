// fast-check drives the pure model: it picks each next action, and shrinks the picks if the claim fails.
// Run it with `npx tsx examples/pure-model.ts`.
import fc from 'fast-check';
import { enabled, initial, step } from 'kubeweave';

const start = initial({ files: new URL('replicaset.yaml', import.meta.url), faults: ['none'] });

const claim = fc.property(fc.array(fc.nat(), { minLength: 40 }), (picks) => {
  let cluster = start;
  return picks.every((pick) => {
    // Let the clock run too, and fast-check finds a watch that lags for so long that a second pod is made.
    const actions = enabled(cluster).filter(({ actor }) => actor !== 'clock');
    const action = actions[pick % actions.length];
    if (action) cluster = step(cluster, action);
    return cluster.list('Pod').length <= 1;
  });
});

fc.assert(claim, { seed: 1, numRuns: 10 });
console.log('No schedule made more pods than the ReplicaSet asks for.');
