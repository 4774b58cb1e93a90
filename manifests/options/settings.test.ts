import { expect, test } from 'vitest';
import { assemble, createWorld } from '../../model/assembly.ts';
import { all, workload } from '../../model/testing.ts';
import { loadScenario } from '../load.ts';

const RESERVED = 'cpu=500m,memory=512Mi,ephemeral-storage=1Gi';
const set = {
  controllers: '*,bootstrapsigner,tokencleaner',
  'leader-elect': 'true',
  'node-monitor-grace-period': '40s',
  'node-monitor-period': '5s',
  'pod-eviction-timeout': '1m',
  'terminated-pod-gc-threshold': '50',
  'kube-reserved': RESERVED,
  'system-reserved': RESERVED,
  'apiserver-count': '3',
  'etcd-compaction-interval': '5m',
  'enable-admission-plugins':
    'NamespaceLifecycle,LimitRanger,ServiceAccount,DefaultStorageClass,DefaultTolerationSeconds,' +
    'MutatingAdmissionWebhook,ValidatingAdmissionWebhook,ResourceQuota,NodeRestriction',
};

test("a real cluster's flags are taken as they are, and the one that is gone says what replaced it", () => {
  const node = { apiVersion: 'v1', kind: 'Node', metadata: { name: 'a' }, status: { capacity: { cpu: '4' } } };
  const text = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [node, workload('Deployment', 'web')] });
  const { scenario, notices } = loadScenario([{ text }], { set });
  const { 'pod-eviction-timeout': _gone, ...kept } = set;
  expect(Object.keys(scenario.settings)).toEqual(Object.keys(kept));
  expect(notices.map(({ message }) => message).filter((message) => message.includes('changes nothing'))).toEqual([
    expect.stringMatching(/^pod-eviction-timeout .* tolerationSeconds/),
  ]);
  expect(scenario.properties).toContain('one-recorded-leader');
  expect(all(createWorld(assemble(scenario)), 'Node')[0].status.allocatable.cpu).toBe('3');
});
