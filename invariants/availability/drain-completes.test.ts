import { expect, test } from 'vitest';
import { budget, parseLines, twoNodes } from '../../manifests/lines/testing.ts';
import { loadScenario } from '../../manifests/load.ts';
import { Annotation } from '../../model/objects/annotations.ts';
import { all, boot, node, pod, settle, workload } from '../../model/testing.ts';
import { breakWatch } from '../../model/client/informer.ts';
import { apply, faultOptions, HEAL, HOLD, operationAction } from '../../model/transitions.ts';
import { search } from '../../catalogue/testing.ts';
import { brokenAssumption } from '../assumptions.ts';
import { drainCompletes } from './drain-completes.ts';

const unexcused = (world, verdict) =>
  [verdict ?? []].flat().filter((each) => !brokenAssumption(each.assumes ?? drainCompletes.assumes, each, world));

/** Takes each step, a line or `!fault`, at rest, and then ends the run. */
function judged(objects, steps: string[], broken = {}) {
  const lines = steps.filter((step) => !step.startsWith('!'));
  const world = boot(objects, { operations: parseLines(objects, lines), faults: ['drain', 'pod-delete'] }, broken);
  let exercised = false;
  const judge = { world, state: [], exercised: () => (exercised = true) };
  const found: any[] = [];
  const rest = () => {
    for (const fact of settle(world, { horizon: Infinity }))
      found.push(unexcused(world, drainCompletes.on?.[fact.type]?.(fact, judge)));
  };
  for (const step of steps) {
    rest();
    const fault = world.config.faults.find(({ id }) => step === `!${id}`);
    apply(world, fault ? faultOptions(world, fault)[0]! : operationAction(world)!);
  }
  apply(world, HOLD);
  rest();
  found.push(unexcused(world, drainCompletes.atHold?.(judge)));
  apply(world, HEAL);
  rest();
  found.push(unexcused(world, drainCompletes.atRest?.(judge)));
  expect(exercised).toBe(true);
  return found.flat().filter(Boolean);
}

const causes = (objects, steps, broken?) => [...new Set(judged(objects, steps, broken).map(({ cause }) => cause))];
const web = (replicas, options = {}) => workload('Deployment', 'web', { replicas }, options);
const bare = (name) => pod(name, { labels: { app: 'web' } });
const one = budget('web', { minAvailable: 1 });

test('a budget that allows nothing is named, with its numbers and what to change', () => {
  expect(judged([...twoNodes, web(1), one], ['!drain'])).toMatchObject([
    {
      cause: 'budget-allows-none',
      message: expect.stringContaining('PodDisruptionBudget web (minAvailable 1) needs 1 healthy pod and has 1'),
      remedy: expect.stringContaining('at least 2 replicas'),
      object: 'Deployment/default/web',
    },
  ]);
});

test('one replica to spare is enough, unless the disruption controller miscounts', () => {
  const objects = [...twoNodes, web(2), one];
  expect(causes(objects, ['!drain'])).toEqual([]);
  expect(causes(objects, ['!drain'], { disruption: { isHealthy: () => false } })).toHaveLength(1);
});

test.each([
  ['no-room-elsewhere', [web(4, { cpu: '2' }), budget('web', { maxUnavailable: 1 })], ['!drain']],
  ['budget-short-of-ready-pods', [web(2, { annotations: { [Annotation.run]: 'never-ready' } }), one], ['!drain']],
  ['budget-cannot-count', [bare('a'), bare('b'), budget('web', { maxUnavailable: 1 })], ['!drain']],
  ['several-budgets', [web(2), one, budget('all', { selector: {}, minAvailable: 0 })], ['!drain']],
  ['refused-daemonset', [workload('DaemonSet', 'agent')], ['drain node-1']],
  ['node-is-off', [web(2)], ['poweroff node-1', 'drain node-1']],
  ['budget-allows-none', [web(2), budget('web', { minAvailable: '100%' })], ['drain node-1 --timeout=1m']],
])('%s', (cause, objects, steps) => expect(causes([...twoNodes, ...objects], steps)).toEqual([cause]));

test('a drain that another fault has blocked is no finding', () => {
  const objects = [...twoNodes, bare('a'), bare('b'), one];
  expect(causes(objects, ['!drain'])).toEqual([]);
  expect(causes(objects, ['!pod-delete', '!drain'])).toEqual([]);
});

test("nor is one that lacks room because of the user's own cordon or taint, or a timeout that was merely short", () => {
  const crowded = [...twoNodes, web(4, { cpu: '2' }), budget('web', { maxUnavailable: 1 })];
  expect(causes([...crowded, node('node-3')], ['!drain'])).toEqual([]);
  for (const line of ['cordon node-3', 'taint node node-3 a:NoSchedule'])
    expect(causes([...crowded, node('node-3')], [line, '!drain'])).toEqual([]);
  expect(causes([...twoNodes, web(4), budget('web', { maxUnavailable: 1 })], ['drain node-1 --timeout=1s'])).toEqual(
    [],
  );
});

test('the search finds the blocking budget with default faults, and passes one with room', async () => {
  expect(await search([...twoNodes, web(1), one], { runs: 20 })).toMatchObject([{ property: 'drain-completes' }]);
  expect(await search([...twoNodes, web(2), one], { runs: 20 })).toEqual([]);
});

const onMadeUpNodes = (objects, flags = {}) => {
  const { scenario } = loadScenario([{ objects }], { faults: ['drain'], properties: ['drain-completes'], ...flags });
  return search(scenario, { runs: 20 });
};

test('a lack of room on made-up nodes is reported once the user has chosen their number', async () => {
  const objects = [web(4, { cpu: '2' }), budget('web', { maxUnavailable: 1 })];
  expect(await onMadeUpNodes(objects, { nodeSize: 'cpu=4' })).toEqual([]);
  expect(await onMadeUpNodes(objects, { nodeSize: 'cpu=4', nodes: 2 })).toMatchObject([{ cause: 'no-room-elsewhere' }]);
});

test('pods that must share a host block a drain on any nodes, if their budget lets only one go', async () => {
  const term = { labelSelector: { matchLabels: { app: 'web' } }, topologyKey: 'kubernetes.io/hostname' };
  const together = web(2, { affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } });
  expect(await onMadeUpNodes([together])).toEqual([]);
  expect(await onMadeUpNodes([together, one])).toMatchObject([{ remedy: expect.stringContaining('pod affinity') }]);
});

test('a budget is not blamed for a pod that a ReplicaSet, stalled by a watch gap, has yet to make', () => {
  const world = boot([node('node-1'), node('node-2'), web(2), one], { faults: ['drain', 'pod-delete'] });
  const deletePod = ({ metadata }) =>
    apply(world, { actor: 'user', verb: 'pod-delete', kind: 'Pod', subject: `default/${metadata.name}` });
  settle(world);
  const [kept, first] = all(world, 'Pod');
  deletePod(first);
  const informer = world.processes.get('controller-manager')!.informers.get('Pod')!;
  settle(world, { hold: ['replicaset-controller'] });
  breakWatch(world, informer, 'lost');
  settle(world, { hold: ['controller-manager Pod'] });
  deletePod(all(world, 'Pod').find((each) => each.metadata.name !== kept.metadata.name));
  settle(world, { hold: ['controller-manager Pod'] });
  expect(apply(world, { actor: 'user', verb: 'drain', kind: 'Node', subject: kept.spec.nodeName })).toBeDefined();
  apply(world, HOLD);
  settle(world, { horizon: Infinity });
  expect(all(world, 'Pod')).toHaveLength(1);
  expect(unexcused(world, drainCompletes.atHold!({ world, state: [], exercised() {} }))).toEqual([]);
});

test.each([
  [['node-1'], 'eviction-fails'],
  [['node-2', 'node-1'], undefined],
])('a webhook that is down fails a drain only if that drain alone took it down: %j', (drained, cause) => {
  const world = boot([...twoNodes, pod('web')], { faults: ['drain'] });
  world.injected.push(...drained.map((subject) => ({ actor: 'user', verb: 'drain', kind: 'Node', subject })));
  world.unhealed.push(world.injected.at(-1)!);
  const failure = { ok: false, code: 500, message: 'Internal error occurred: failed calling webhook "policy"' };
  const ended = { node: 'node-1', by: 'fault', problems: [{ pod: all(world, 'Pod')[0], reason: 'error', failure }] };
  const verdict = drainCompletes.on!['drain-ended']!(ended, { world, state: [], exercised() {} });
  expect(unexcused(world, verdict)[0]?.cause).toBe(cause);
});
