import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { STORM, web } from '../cli/testing.ts';
import { locate } from './location.ts';
import { incident, reportOn } from './testing.ts';

const CALM = { runs: 1, nodes: 1, nodeSize: 'cpu=1', faults: ['none'] };
const strategy = { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
const BUDGET = {
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: { name: 'web' },
  spec: { selector: { matchLabels: { app: 'web' } }, minAvailable: 1 },
};
const QUOTA = {
  apiVersion: 'v1',
  kind: 'ResourceQuota',
  metadata: { name: 'team' },
  spec: { hard: { services: '5', pods: '0' } },
};
const CLAIM = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name: 'data' },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, storageClassName: '' },
};
const lineOf = (text: string, line = 0) => text.split('\n')[line - 1];

describe('the line to change', () => {
  it.each([
    [
      'a toleration',
      [
        web(1, {
          tolerations: [
            { key: 'gpu', operator: 'Exists' },
            { effect: 'NoSchedule', operator: 'Exists' },
          ],
        }),
      ],
      'pressure node-1 disk',
      '- effect: NoSchedule',
    ],
    [
      'a strategy',
      [{ ...web(1), spec: { ...web(1).spec, strategy } }],
      'rollout restart deploy/web',
      'maxUnavailable: 0',
    ],
    ['a strategy that is not written', [web(1)], 'rollout restart deploy/web', 'spec:'],
    ['a budget', [web(1), BUDGET], 'drain node-1', 'minAvailable: 1'],
    ['a request', [web(2)], 'settle', 'cpu: "1"'],
    ['a quota', [web(1), QUOTA], 'settle', 'pods: "0"'],
    [
      'a claim',
      [web(1, { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] }), CLAIM],
      'settle',
      'storageClassName: ""',
    ],
  ])('is that of %s', async (_name, objects, line, expected) => {
    const text = objects.map((object) => stringify(object)).join('---\n');
    const { loaded, failures } = await reportOn([{ text }], { ...CALM, steps: [{ do: 'settle' }, { do: line }] });
    expect(lineOf(text, locate(loaded, failures[0]!.trace)?.place.line)?.trim()).toBe(expected);
  });

  it("is in the descheduler's policy when that keeps a loop going", async () => {
    const path = incident('descheduler-duplicates-loop');
    const { loaded, failures } = await reportOn([path], { runs: 1 });
    const { place, field } = locate(loaded, failures[0]!.trace)!;
    expect(field).toEqual({ object: 'DeschedulerPolicy/descheduler', path: 'profiles[0].pluginConfig' });
    expect(lineOf(readFileSync(path, 'utf8'), place.line)).toMatch(/pluginConfig:/);
  });

  it('is in the later manifest when that is the one in force', async () => {
    const [before, after] = [web(1), STORM].map((each) => stringify(each)) as [string, string];
    const steps = [{ then: { text: after, name: 'v2.yaml' } }];
    const { loaded, failures } = await reportOn([{ text: before, name: 'v1.yaml' }], { ...CALM, steps });
    const { place, field } = locate(loaded, failures[0]!.trace)!;
    expect([place.file, lineOf(after, place.line)?.trim()]).toEqual(['v2.yaml', 'nodeName: node-1']);
    expect(field).toEqual({ object: 'Deployment/default/web', path: 'spec.template.spec.nodeName' });
  });

  it("is the workload's first when the finding names no field", async () => {
    const text = `# A comment\n${stringify(STORM)}`;
    const { loaded, failures } = await reportOn([{ text, name: 'web.yaml' }], CALM);
    const { trace } = failures[0]!;
    const location = locate(loaded, { ...trace, finding: { ...trace.finding, site: undefined } });
    expect(location).toEqual({ place: { file: 'web.yaml', line: 2 } });
  });
});
