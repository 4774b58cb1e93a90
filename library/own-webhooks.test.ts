import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { loadScenario } from '../manifests/load.ts';
import { node, workload } from '../model/testing.ts';
import { check, replay, simulate } from './index.ts';

const NAME = 'pods.example.com';
const configuration = (kind, fields = {}, apiVersion = 'admissionregistration.k8s.io/v1') => ({
  apiVersion,
  kind: `${kind}WebhookConfiguration`,
  metadata: { name: 'policy' },
  webhooks: [
    {
      name: NAME,
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
      clientConfig: { service: { namespace: 'default', name: 'policy' } },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
      ...fields,
    },
  ],
});
const service = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'policy' },
  spec: { selector: { app: 'policy' }, ports: [{ port: 443 }] },
};
const app = [node('a'), workload('Deployment', 'web')];
const backend = (replicas) => [service, workload('Deployment', 'policy', { replicas })];
const webPods = async (objects, more = {}) =>
  (await simulate({ objects: [...app, ...objects], ...more })).list<any>('Pod', { labels: { app: 'web' } });

describe('a webhook in a manifest', () => {
  it('lets the first apply through, and refuses once its last pod is gone', async () => {
    const objects = [configuration('Validating'), ...backend(1)];
    expect(await webPods(objects)).toHaveLength(1);
    const steps = ['scale deploy/policy --replicas=0', 'scale deploy/web --replicas=2'];
    expect(await webPods(objects, { steps })).toHaveLength(1);
    expect(
      await webPods([configuration('Validating', { failurePolicy: 'Ignore' }), ...backend(1)], { steps }),
    ).toHaveLength(2);
  });

  it('is down from the start if its workload has no replicas, and is named for it', async () => {
    const objects = [...app, configuration('Mutating'), ...backend(0)];
    await expect(check({ objects, runs: 1, out: false })).rejects.toThrow(
      /Deployment web .* webhook pods.example.com fails closed/s,
    );
  });

  it('refuses what its conditions match', async () => {
    const matchConditions = [{ name: 'a', expression: "request.operation == 'CREATE' && has(object.spec.containers)" }];
    const objects = [...app, configuration('Mutating', { matchConditions }), ...backend(0)];
    await expect(check({ objects, runs: 1, out: false })).rejects.toThrow('pods.example.com');
  });

  it.each([
    [
      'has a condition that is false',
      configuration('Validating', { matchConditions: [{ name: 'a', expression: 'false' }] }),
    ],
    ['has the default of v1beta1', configuration('Validating', {}, 'admissionregistration.k8s.io/v1beta1')],
  ])('refuses nothing if it %s', async (_name, given) => {
    expect(await webPods([given, ...backend(0)])).toHaveLength(1);
  });

  it('is assumed to be up if its pods are not in the input', async () => {
    const objects = [configuration('Validating'), service];
    expect(await webPods(objects)).toHaveLength(1);
    expect(loadScenario([{ objects }]).notices).toContainEqual(
      expect.objectContaining({ level: 'assumption', message: expect.stringContaining(`${NAME} is assumed to be up`) }),
    );
  });

  it('is refused with a failurePolicy that does not exist', () => {
    const objects = [configuration('Validating', { failurePolicy: 'fail' })];
    expect(() => loadScenario([{ objects }])).toThrow(/webhooks\[0\].failurePolicy: must be one of Fail, Ignore/);
  });
});

describe("a webhook's function", () => {
  const sidecar = ({ object }: any) => (object.spec.containers.push({ name: 'proxy', image: 'proxy:1' }), object);

  it('changes the object, which then gets its defaults', async () => {
    const [pod] = await webPods([configuration('Mutating')], { webhooks: { [NAME]: sidecar } });
    expect(pod.spec.containers[1]).toMatchObject({ name: 'proxy', imagePullPolicy: 'IfNotPresent' });
  });

  it('leaves it to failurePolicy when it throws, with one warning', async () => {
    const warnings: string[] = [];
    const more = { webhooks: { [NAME]: () => JSON.parse('{') }, onWarning: (text) => warnings.push(text) };
    expect(await webPods([configuration('Validating')], more)).toHaveLength(0);
    expect(warnings).toEqual([expect.stringContaining(`webhook ${NAME} threw`)]);
    expect(await webPods([configuration('Validating', { failurePolicy: 'Ignore' })], more)).toHaveLength(1);
  });

  it('refuses with its reason, and is needed again for a replay', async () => {
    const out = mkdtempSync(join(tmpdir(), 'kubeweave-test-'));
    onTestFinished(() => rmSync(out, { recursive: true }));
    const webhooks = { [NAME]: () => 'no team label' };
    const { result } = await check({ objects: [...app, configuration('Validating')], webhooks, runs: 1, out }).catch(
      (error) => error,
    );
    const [{ message, trace }] = result.violations;
    expect(message).toContain(`admission webhook "${NAME}" denied the request: no team label`);
    expect(result.report).toContain(', { webhooks });');
    expect(result.unmodelled).toEqual([]);
    await expect(replay(trace)).rejects.toThrow(`needs your function for webhook ${NAME}`);
    await expect(replay(trace, { webhooks })).rejects.toThrow('no team label');
    await replay(trace, { webhooks: { [NAME]: () => true } });
  });

  it.each([
    [{ 'pod.example.com': () => true }, /did you mean pods.example.com/],
    [{ [NAME]: async () => true }, /must not be async/],
    [{ [NAME]: () => ({ allowed: true }) }, /or the whole Pod/],
    [{ [NAME]: sidecar }, /validating webhook cannot change/],
    [{ [NAME]: ({ object }) => ({ ...object, spec: { containers: 7 } }) }, /cannot be decoded.*spec.containers/],
  ])('is bad input when it is misnamed or misbehaves (%#)', async (webhooks, cause) => {
    await expect(webPods([configuration('Validating')], { webhooks })).rejects.toThrow(cause);
  });
});
