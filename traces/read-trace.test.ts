import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { web } from '../cli/testing.ts';
import { InputError } from '../manifests/input-error.ts';
import { loadScenario } from '../manifests/load.ts';
import { tellStory } from '../report/story.ts';
import { formatTrace } from './format-trace.ts';
import { parseTrace } from './read-trace.ts';
import { createTrace, FORMAT } from './trace.ts';

const lines = ['scale deploy/web --replicas=2', 'label deploy/web tier=1', 'delete pod -l app=web', 'wait 1s'];
const { scenario } = loadScenario([{ objects: [web()] }], { nodes: 1, steps: lines.map((line) => ({ do: line })) });
const trace = createTrace(
  {
    scenario,
    actions: [
      { actor: 'cluster', verb: 'settle' },
      { actor: 'user', verb: 'do', subject: lines[0] },
    ],
    finding: {
      property: 'no-churn',
      kind: 'stuck',
      cause: 'c',
      message: 'm',
      involved: [],
      length: 9,
      accepted: false,
    },
  },
  { seed: 1, run: 0, length: 20, nodes: 3, pods: 1, message: 'm' },
);
const text = formatTrace(trace);

function pathsOf(value: unknown, path: string[] = []): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[...path, key], ...pathsOf(inner, [...path, key])]);
}

function edited(path: string[], value: unknown): string {
  const copy = JSON.parse(text);
  path.slice(0, -1).reduce((inner, key) => inner[key], copy)[path.at(-1)!] = value;
  return JSON.stringify(copy);
}

describe('a trace file', () => {
  it('reads back as it was written, with one action a line', () => {
    expect(parseTrace(text, 't.json')).toEqual(trace);
    expect(parseTrace(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 't.json')).toEqual(trace);
    expect(text).toContain('\n    {"actor":"cluster","verb":"settle"},\n');
  });

  it.each([
    ['format', FORMAT + 1, 'upgrade kubeweave'],
    ['format', 0, 'no trace format 0'],
    ['kind', 'Pod', 'not a trace'],
    ['scenario.bugs', ['later-bug'], 'bug "later-bug"'],
    ['scenario.kubernetes', '1.99', 'release "1.99"'],
    ['scenario.faults', ['meteor'], 'fault "meteor"'],
    ['finding.property', 'later-rule', 'property "later-rule"'],
    ['scenario.properties', [], 'lacks no-churn'],
    ['scenario.settings', { 'terminated-pod-gc-threshold': 'many' }, 'expected a whole number'],
    ['scenario.operations.0.edit.replicas', 2 ** 31 - 1, 'pods are more than the limit'],
    ['actions.1.verb', 3, 'actions[1].verb'],
    ['scenario.operations.0.edit.replicas', 'two', 'operations[0].edit.replicas'],
  ])('is refused when %s is %j', (path, value, message) => {
    expect(() => parseTrace(edited(path.split('.'), value), 't.json')).toThrow(message);
  });

  it('is either replayed or refused, however it is damaged', async () => {
    const values = fc.constantFrom(undefined, null, -1, 0, 1.5, '', 'x', true, [], [null], {}, { a: {} });
    const damaged = fc.oneof(
      {
        weight: 9,
        arbitrary: fc.tuple(fc.constantFrom(...pathsOf(JSON.parse(text))), values).map((pair) => edited(...pair)),
      },
      { weight: 1, arbitrary: fc.nat(text.length - 3).map((end) => text.slice(0, end)) },
    );
    const outcomes = new Set<string>();
    const property = fc.asyncProperty(damaged, async (file) => {
      try {
        outcomes.add((await tellStory(parseTrace(file, 't.json'))).verdict);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        outcomes.add(error.message.startsWith('t.json: ') ? 'refused' : 'unplaced');
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 150, endOnFailure: true });
    expect([...outcomes]).toEqual(expect.arrayContaining(['passes', 'refused']));
    expect(outcomes).not.toContain('unplaced');
  });
});

it('opens a trace with objects that an earlier release took unchecked', () => {
  const labels = { 'pod-security.kubernetes.io/enforce': 'strict' };
  const objects = [
    ...scenario.objects,
    { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name: 'no-handler' } },
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop', labels } },
  ];
  const text = formatTrace({ ...trace, scenario: { ...scenario, objects } });
  expect(parseTrace(text, 'old.json').scenario.objects).toEqual(objects);
});

it('opens a trace from when Secrets lost their keys, and any Ingress was taken', () => {
  const metadata = { name: 'a', namespace: 'default' };
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata, type: 'kubernetes.io/tls' };
  const ingress = { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata, spec: { rules: 7 } };
  const old = { ...trace, modelVersion: 2, scenario: { ...scenario, objects: [...scenario.objects, secret, ingress] } };
  const data = { 'tls.crt': btoa('withheld'), 'tls.key': btoa('withheld') };
  expect(parseTrace(JSON.stringify(old), 'old.json').scenario.objects).toEqual([
    ...scenario.objects,
    { ...secret, data },
    ingress,
  ]);
});
