// Each example's finding, mended as its remedy says, gives valid input that passes.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { packagePath } from '../cli/package.ts';
import { kubeweave, scratch } from '../cli/testing.ts';
import { idOf } from '../model/objects/kinds.ts';

/** The words of a remedy, and what they do to the object that the finding points at. */
const REMEDIES: readonly [RegExp, (object: any, words: string[], all: object[]) => unknown][] = [
  [/^Remove the blanket toleration/, ({ spec }) => delete spec.template.spec.tolerations],
  [
    /set maxUnavailable to (\d+) or more/,
    ({ spec }, [count]) => {
      spec.strategy = {
        ...spec.strategy,
        rollingUpdate: { ...spec.strategy?.rollingUpdate, maxUnavailable: Number(count) },
      };
    },
  ],
  [
    /use maxUnavailable: 1 in place of minAvailable/i,
    ({ spec }) => Object.assign(spec, { minAvailable: undefined, maxUnavailable: 1 }),
  ],
  [
    /^Set strategy.type to Recreate and remove strategy.rollingUpdate/,
    ({ spec }) => (spec.strategy = { type: 'Recreate' }),
  ],
  [/^Set concurrencyPolicy to (\w+)/, ({ spec }, [policy]) => (spec.concurrencyPolicy = policy)],
  [/^Remove spec.replicas from the manifest/, ({ spec }) => delete spec.replicas],
  [
    /Add matchLabelKeys: \[(.+)\] to the constraint/,
    ({ spec }, keys) => (spec.template.spec.topologySpreadConstraints[0].matchLabelKeys = keys),
  ],
  [
    /^Run (\d+) or more replicas, spread over nodes and with a PodDisruptionBudget/,
    ({ metadata, spec }, [count], all) => {
      const { selector } = spec;
      const spread = { maxSkew: 1, topologyKey: 'kubernetes.io/hostname', whenUnsatisfiable: 'ScheduleAnyway' };
      spec.replicas = Number(count);
      spec.template.spec.topologySpreadConstraints = [{ ...spread, labelSelector: selector }];
      all.push({
        apiVersion: 'policy/v1',
        kind: 'PodDisruptionBudget',
        metadata,
        spec: { selector, maxUnavailable: 1 },
      });
    },
  ],
  [/set failurePolicy: Ignore/, ({ webhooks }) => (webhooks[0].failurePolicy = 'Ignore')],
  [
    /^Set updateStrategy.rollingUpdate.partition to 0/,
    ({ spec }) => (spec.updateStrategy.rollingUpdate = { partition: 0 }),
  ],
];

const incident = (name: string) => [`catalogue/scenarios/incidents/${name}/bad.yaml`];
const FAILING = [
  ['examples/eviction-storm.yaml'],
  ['examples/web.yaml', 'examples/three-nodes.yaml'],
  ['examples/web.yaml', 'examples/budget.yaml'],
  ['examples/web.yaml', 'examples/quota.yaml'],
  ...['cronjob-pile-up', 'hpa-replicas-reapply', 'rwo-multi-attach', 'webhook-blocks-itself'].map(incident),
];

async function check(inputs: string[], out: string, runs = 30) {
  const flags = ['--runs', String(runs), '--workers', '1', '--out', out, '--format', 'json'];
  const { status, stderr, json } = await kubeweave(['check', ...inputs, ...flags]);
  expect(status, stderr).not.toBe(2);
  return json() as { verdict: string; violations: any[] };
}

/** Gives whether there was anything to mend. */
async function mendAndCheck(paths: string[], runs?: number, flags: string[] = []) {
  const { file, out } = scratch();
  const objects = paths
    .flatMap((path) => parseAllDocuments(readFileSync(packagePath(path), 'utf8')))
    .flatMap((document) => document.toJS() ?? []);
  const { violations } = await check([file('before.yaml', ...objects), ...flags], out, runs);
  if (violations.length === 0) return false;
  for (const { remedy, field } of violations) {
    const [words, mend] = REMEDIES.find(([each]) => each.test(remedy)) ?? expect.fail(`no way to apply: ${remedy}`);
    const target = objects.find(
      (each) => each.metadata && idOf(each).replace('/default/', '/') === field.object.replace('/default/', '/'),
    );
    mend(target, words.exec(remedy)!.slice(1), objects);
  }
  expect(await check([file('after.yaml', ...objects), ...flags], out, runs)).toMatchObject({ verdict: 'pass' });
  return true;
}

it.each(FAILING.map((paths) => [paths]))('%s passes once it is mended', async (paths) => {
  expect(await mendAndCheck(paths)).toBe(true);
});

it('so does the StatefulSet that remakes its old pod', async () => {
  expect(await mendAndCheck(['catalogue/scenarios/stock/statefulset-remakes-old-pod.yaml'], 300)).toBe(true);
});

it('so does the replacement of a node pool', async () => {
  const drain = 'drain -l pool=old --ignore-daemonsets';
  const steps = ['--do', 'settle', '--then', packagePath('examples/new-pool.yaml'), '--do', 'settle', '--do', drain];
  const flags = [...steps, '--survive', 'steps', '--faults', 'none'];
  expect(await mendAndCheck(['examples/storefront.yaml', 'examples/old-pool.yaml'], 4, flags)).toBe(true);
});

it('so does any other example that has a finding', async () => {
  const others = readdirSync(packagePath('examples'))
    .map((name) => `examples/${name}`)
    .filter((path) => path.endsWith('.yaml') && !FAILING.some((paths) => paths.at(-1) === path));
  // A Scenario that names other files works only in its own folder.
  const alone = others.filter((path) => !/^ +files:/m.test(readFileSync(packagePath(path), 'utf8')));
  for (const path of alone) await mendAndCheck([path]);
});

// The chart needs Helm, and so is mended in charts.real.test.ts.
it.each([[['examples/upgrade.yaml']], [['examples/operator', '--controller', 'examples/operator/operator.ts']]])(
  '%s has nothing to mend',
  async (inputs) => {
    expect(await check(inputs, scratch().out, 4)).toMatchObject({ verdict: 'pass' });
  },
);
