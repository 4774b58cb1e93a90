import { expect, it } from 'vitest';
import { web } from '../../cli/testing.ts';
import { loadScenario } from '../load.ts';

const live = { ...web(), metadata: { name: 'web', uid: '00000000-0000-4000-8000-000000000001' } };
const node = { apiVersion: 'v1', kind: 'Node', metadata: { name: 'a' } };
const spec = { maxUnavailable: 1, selector: { matchLabels: { app: 'web' } } };
const budget = { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata: { name: 'web' }, spec };

const gaps = (...objects: object[]) =>
  loadScenario([{ objects }]).notices.flatMap(({ level, message }) =>
    message.includes('kubectl get all') ? `${level} ${/has no (\w+)/.exec(message)?.[1]}` : [],
  );

it('says when a dump lacks Nodes or budgets, and nothing of manifests that do', () => {
  expect(gaps(live)).toEqual(['warning Nodes', 'warning PodDisruptionBudgets']);
  expect(gaps(live, node)).toEqual(['note PodDisruptionBudgets']);
  expect(gaps(live, node, budget)).toEqual([]);
  expect(gaps(web())).toEqual([]);
});
