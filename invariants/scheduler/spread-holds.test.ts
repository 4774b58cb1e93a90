import { expect, it } from 'vitest';
import { loadScenario } from '../../manifests/load.ts';
import { HOSTNAME_LABEL } from '../../model/objects/node.ts';
import { spread } from '../../model/scheduler/testing.ts';
import { all, boot, node, request, settle, wait, workload } from '../../model/testing.ts';
import { explore, search } from '../../catalogue/testing.ts';
import { onlyRolloutsMovePods } from '../assumptions/placement.ts';

// The larger node scores higher, so it gets every pod that the constraint lets it have.
const NODES = [node('a', { cpu: '8' }), node('b', { cpu: '2', memory: '4Gi' })];
const strategy = { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
const web = (constraint = {}, replicas = 2) =>
  workload('Deployment', 'web', { replicas, strategy }, { cpu: '250m', ...spread(HOSTNAME_LABEL, constraint) });
const options = { properties: ['spread-holds'], faults: ['rollout'], maxFaults: 1, runs: 20 };

it('finds the skew that a rollout leaves behind, and names the cure', async () => {
  expect(await search([...NODES, web()], { ...options, failFast: true })).toMatchObject([
    {
      cause: 'skewed',
      object: 'Deployment/default/web',
      message: expect.stringContaining('a has 2 matching pods and b has 0'),
      remedy: expect.stringContaining('matchLabelKeys: [pod-template-hash]'),
    },
  ]);
});

it('holds when each revision is spread by itself', async () => {
  const { tally, counterexamples } = await explore([...NODES, web({ matchLabelKeys: ['pod-template-hash'] })], options);
  expect([counterexamples, tally.exercised.has('spread-holds')]).toEqual([[], true]);
});

it.each(['scale deploy/web --replicas=2', 'delete pod -l app=web', 'taint node b busy:NoSchedule'])(
  'is not judged after `%s`',
  async (line) => {
    const { scenario } = loadScenario([{ objects: [...NODES, web({}, 3)] }], {
      steps: [{ do: 'settle' }, { do: line }],
    });
    const { tally } = await explore(scenario, { ...options, faults: [], runs: 3 });
    expect([tally.undecided, tally.exercised.has('spread-holds')]).toEqual([0, false]);
  },
);

it('is not judged once expired expectations have made a controller create its pods twice', () => {
  const judged = (lag) => {
    const world = boot([node('node-1'), node('node-2'), web()]);
    const judge = { world, state: onlyRolloutsMovePods.state!(world), exercised() {} };
    const hold = ['controller-manager Pod'];
    const facts = wait(world, lag, { hold });
    const [{ metadata }] = all(world, 'ReplicaSet');
    const patch = { metadata: { labels: { touched: 'yes' } } };
    request(world, { verb: 'patch', kind: 'ReplicaSet', key: `default/${metadata.name}`, patchType: 'merge', patch });
    for (const fact of [...facts, ...settle(world, { hold }), ...settle(world)])
      onlyRolloutsMovePods.on?.[fact.type]?.(fact, judge);
    return !onlyRolloutsMovePods.isBroken({}, world, judge.state);
  };
  expect([judged(60_000), judged(360_000)]).toEqual([true, false]);
});
