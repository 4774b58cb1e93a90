import { expect, test } from 'vitest';
import { kubeweave, ONE_CALM_RUN, scratch, web } from '../../cli/testing.ts';

const hook = (events, pod = {}, annotations = {}) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name: 'migrate', annotations: { 'helm.sh/hook': events } },
  spec: {
    backoffLimit: 0,
    template: {
      metadata: { annotations },
      spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'app:1' }], ...pod },
    },
  },
});
const account = (annotations = {}) => ({
  apiVersion: 'v1',
  kind: 'ServiceAccount',
  metadata: { name: 'app', annotations },
});
const SLOW = { 'kubeweave/run-seconds': '400' };

async function upgrade(before, after, ...flags) {
  const { file, out } = scratch();
  const steps = ['--do', 'settle', '--upgrade', file('v2.yaml', ...after)];
  const options = ['--property', 'helm-completes', '--out', out, '--format', 'json'];
  const report = (await kubeweave(['check', file('v1.yaml', ...before), ...steps, ...options, ...flags])).json();
  return { ...report, causes: report.violations.map(({ cause }) => cause) };
}

test.each([
  ['hook-lacks-object', [web()], [web(), account(), hook('pre-upgrade', { serviceAccountName: 'app' })], []],
  ['hook-failed', [web()], [web(), hook('post-upgrade', {}, { 'kubeweave/run': 'fail' })], []],
  ['hook-timeout', [web()], [web(), hook('pre-upgrade', {}, SLOW)], []],
  ['not-owned', [web(), account({ 'helm.sh/hook': 'pre-install' })], [web(), account()], []],
  [undefined, [web()], [web(), account(), hook('post-upgrade', { serviceAccountName: 'app' })], []],
  [undefined, [web()], [web(), hook('pre-upgrade', {}, SLOW)], ['--helm-timeout', '10m']],
])('an upgrade fails as %s', async (cause, before, after, flags) => {
  expect((await upgrade(before, after, ...ONE_CALM_RUN, ...flags)).causes).toEqual(cause ? [cause] : []);
});

test('a rollout without room fails the upgrade only if Helm waits for it', async () => {
  const next = [web(1, { terminationGracePeriodSeconds: 5 })];
  const flags = [...ONE_CALM_RUN, '--nodes', '1', '--node-size', 'cpu=1'];
  expect((await upgrade([web()], next, ...flags)).causes).toEqual([]);
  const { violations } = await upgrade([web()], next, ...flags, '--helm-wait');
  expect(violations).toMatchObject([{ message: expect.stringMatching(/Deployment web is not ready within.*cpu/s) }]);
});

test('faults and lag do not fail a sound release', async () => {
  const report = await upgrade(
    [web(), hook('pre-install')],
    [web(2), hook('pre-upgrade')],
    '--helm-wait',
    '--runs',
    '40',
  );
  expect(report).toMatchObject({ verdict: 'pass', causes: [] });
  expect(report.properties[0].exercised).toBeGreaterThan(0);
});
