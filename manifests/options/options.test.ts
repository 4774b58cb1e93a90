import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { defaultFaults } from '../../model/environment/faults/index.ts';
import { folder, load, ofKind, refusal, said, WEB } from '../testing.ts';

const scenario = (spec) => `apiVersion: kubeweave/v1\nkind: Scenario\nspec:\n${spec.replace(/^/gm, '  ')}\n`;

describe('a Scenario document', () => {
  const all = `${scenario(`nodes: 2
nodeSize: {cpu: 2}
namespace: shop
kubernetes: 1.20
set: {assume-missing: false}
bugs: [replace-loses-delete]
faults: restart, watch-break
maxFaults: 1
properties: [replicas-converge, rollout-bounds]
skip: [rollout-bounds]
focus: [deploy/web, ns/shop]
steps: [{do: settle}]
runs: 7
seed: random`)}---\n${WEB}`;

  it('says what the flags say', () => {
    const loaded = load(all);
    expect(loaded.scenario).toMatchObject({
      kubernetes: '1.20',
      settings: { 'assume-missing': 'false' },
      bugs: ['replace-loses-delete'],
      faults: ['watch-break', 'restart'],
      maxFaults: 1,
      properties: ['replicas-converge'],
      focus: ['Deployment/shop/web', 'Namespace/shop'],
      operations: [{ verb: 'settle' }],
    });
    expect(ofKind(loaded, 'Node').map(({ status }) => status.allocatable.cpu)).toEqual(['2', '2']);
    expect(loaded.search).toEqual({
      runs: 7,
      seed: 'random',
      namedProperties: ['replicas-converge', 'rollout-bounds'],
    });
  });

  it('gives way to a flag that is set', () => {
    const loaded = load(all, { runs: 9, seed: undefined, faults: ['none'], set: { controllers: '*' } });
    expect(loaded.search).toEqual({
      runs: 9,
      seed: 'random',
      namedProperties: ['replicas-converge', 'rollout-bounds'],
    });
    expect(loaded.scenario).toMatchObject({ faults: [], settings: { 'assume-missing': 'false', controllers: '*' } });
  });

  it("reads paths from its own folder, and keeps a later file out of the folder's objects", () => {
    const root = folder({
      'app/web.yaml': WEB,
      'app/web2.yaml': WEB.replace('replicas: 2', 'replicas: 3'),
      'checks/s.yaml': scenario('files: [../app]\nsteps:\n- then: ../app/web2.yaml\n- do: delete -f ../app/web.yaml'),
    });
    for (const input of [join(root, 'checks/s.yaml'), root]) {
      const loaded = load([input]);
      expect(ofKind(loaded, 'Deployment')[0].spec.replicas).toBe(2);
      expect(loaded.scenario.operations).toMatchObject([{ objects: [{ spec: { replicas: 3 } }] }, { verb: 'delete' }]);
    }
  });

  it.each([
    ['node: 3', /:4: .*did you mean nodes\?/],
    ['nodes: three', /:4: Scenario: spec\.nodes: expected a whole number/],
    ['then: a.yaml', /:4: .*use steps/],
    ['steps:\n- do: settle\n- settle', /:6: .*one of `do: LINE`, `then: FILE` and `upgrade: FILE`/],
    ['steps:\n- do: drain nod-1', /:5: cannot do/],
    ['steps:\n- then: absent.yaml', /:5: absent\.yaml: no such file/],
    ['steps:\n- then:\n    apiVersion: v1\n    kind: Pod\n    metadata: {name: A}', /:8: Pod A: metadata\.name/],
    ['faults:\n- restart\n- watch-brake', /:6: unknown fault "watch-brake"; did you mean watch-break\?/],
    ["files: ['']", /:4: .*files.*expected a/],
    ['controller: package.json/a.js', /:4: there is no file/],
    ['workers: 100000', /:4: .*from 1 to 256/],
  ])('refuses %j at its line', (spec, cause) => expect(refusal(`${scenario(spec)}---\n${WEB}`)).toMatch(cause));

  it('stands alone', () =>
    expect(refusal(`${scenario('runs: 1')}---\n${scenario('runs: 2')}`)).toMatch(/:6: a second/));
});

it.each([
  [{ bugs: ['nothing'] }, /^--bug: unknown bug "nothing"; known are .*replace-loses-delete/],
  [{ skip: ['rollout-bound'] }, /^--skip: .*did you mean rollout-bounds\?/],
  [{ kubernetes: '1.99' }, /^--kubernetes: .*known are 1\.20 to 1\.38/],
  [{ maxFaults: -1 }, /^--max-faults: must be a whole number/],
  [{ nodes: 5001 }, /^--nodes: 5,001 nodes are more than the limit of 5,000/],
  [{ nodeSize: 'cpus=4' }, /^--node-size: .*did you mean cpu\?/],
  [{ namespace: 'A' }, /^-n: /],
  [{ time: '30' }, /^--time: expected a duration/],
  [{ focus: ['deploy/wbe'] }, /^--focus: .*did you mean web\?/],
  [{ set: { controlers: '*' } }, /^--set: .*did you mean controllers\?/],
  [{ set: { controllers: '*,-deploymnet' } }, /did you mean deployment\?/],
  [{ set: { 'assume-missing': 'no' } }, /expected true or false/],
  [{ set: { 'pod-eviction-timeout': 'soon' } }, /expected a duration/],
  [{ set: { 'apiserver-count': '0' } }, /above 0/],
  [{ set: { 'leader-elct': 'true' } }, /did you mean leader-elect\?/],
  [{ set: { 'leader-elect-lease-duration': '10s' } }, /must be longer than leader-elect-renew-deadline/],
  [{ set: { 'leader-elect-retry-period': '9s' } }, /must be longer than 1.2 times leader-elect-retry-period/],
])('refuses %j', (options, cause) => expect(refusal(WEB, options)).toMatch(cause));

it('takes the name of a real controller that is not modelled', () => {
  expect(said(load(WEB, { set: { controllers: '*,-selinux-warning' } }), 'note')).toEqual([
    expect.stringContaining('selinux-warning controller'),
  ]);
});

it('chooses the default faults, and the properties that apply', () => {
  const { faults, properties } = load(WEB).scenario;
  expect(faults).toEqual(defaultFaults);
  expect(properties).toContain('rollout-completes');
  expect(properties).not.toContain('job-completes');
});
