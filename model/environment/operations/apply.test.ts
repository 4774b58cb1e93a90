// Each outcome is that of kubectl 1.34 against a real API server.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { search } from '../../../catalogue/testing.ts';
import { loadScenario } from '../../../manifests/load.ts';
import { assemble, createWorld } from '../../assembly.ts';
import { openChoice } from '../../client/actions.ts';
import { all, workload } from '../../testing.ts';
import { perform } from './perform.ts';

const folder = mkdtempSync(join(tmpdir(), 'kubeweave-'));
afterAll(() => rmSync(folder, { recursive: true }));
let files = 0;

function web(spec = {}, metadata = {}) {
  const made = workload('Deployment', 'web', spec);
  return { ...made, metadata: { ...made.metadata, ...metadata } };
}

function apply(object, flags = '') {
  const file = join(folder, `${files++}.json`);
  writeFileSync(file, JSON.stringify(object));
  return `apply -f '${file}' ${flags}`;
}

const scenarioOf = (first, lines, more = {}) =>
  loadScenario([{ text: JSON.stringify(first) }], { steps: lines.map((line) => ({ do: line })), ...more }).scenario;

function after(first, ...lines) {
  const scenario = scenarioOf(first, lines);
  const world = createWorld(assemble(scenario));
  for (const operation of scenario.operations) perform(world, operation, openChoice());
  return all(world, 'Deployment')[0];
}

const SCALE = 'scale deploy/web --replicas 3';
const TAG = ['label deploy/web other=kept', 'annotate deploy/web other=kept'];

describe("an apply on the client's side", () => {
  test('sends a null as a deletion, and stores no trace of it', () => {
    const live = after(web({ replicas: null }), SCALE, apply(web({ replicas: null })));
    expect([live.spec.replicas, live.metadata.annotations]).toEqual([1, undefined]);
    expect(after(web(), SCALE, apply(web())).spec.replicas).toBe(3);
  });

  test("that drops a map takes everyone's labels, but only its own annotations", () => {
    const { metadata } = after(web({}, { labels: { own: 'a' }, annotations: { own: 'a' } }), ...TAG, apply(web()));
    expect([metadata.labels, metadata.annotations]).toEqual([undefined, { other: 'kept' }]);
  });
});

test("ports that share a number are not told apart on the client's side", () => {
  const ports = (...protocols) => {
    const made = web();
    const [main] = made.spec.template.spec.containers;
    const containers = [{ ...main, ports: protocols.map((protocol) => ({ containerPort: 53, protocol })) }];
    return { ...made, spec: { ...made.spec, template: { ...made.spec.template, spec: { containers } } } };
  };
  const kept = (first, second) => after(first, apply(second)).spec.template.spec.containers[0].ports;
  expect(kept(ports('TCP'), ports('TCP', 'UDP'))).toEqual([{ containerPort: 53, protocol: 'TCP' }]);
  expect(kept(ports('TCP', 'UDP'), ports('TCP'))).toBeUndefined();
});

describe("an apply on the server's side", () => {
  const two = web({ replicas: 2 });
  const SERVER = '--server-side';

  test('removes a dropped field only while it is its own', () => {
    expect(after(two, apply(web(), SERVER)).spec.replicas).toBe(1);
    expect(after(two, SCALE, apply(web(), SERVER)).spec.replicas).toBe(3);
    expect(after(two, apply(two, SERVER), SCALE, apply(web(), SERVER)).spec.replicas).toBe(3);
    expect(after(web({}, { labels: { own: 'a' } }), ...TAG, apply(web(), SERVER)).metadata.labels).toEqual({
      other: 'kept',
    });
  });

  test('changes what is its own, and takes what is not only by force', () => {
    expect(after(two, apply(web({ replicas: 4 }), SERVER)).spec.replicas).toBe(4);
    expect(after(two, SCALE, apply(two, SERVER)).spec.replicas).toBe(3);
    expect(after(two, SCALE, apply(two, `${SERVER} --force-conflicts`)).spec.replicas).toBe(2);
  });

  test('breaks input-admitted when it conflicts', async () => {
    const causes = async (...lines) => (await search(scenarioOf(two, lines), { runs: 3 })).map(({ cause }) => cause);
    expect(await causes(SCALE, apply(two, SERVER))).toEqual(['apply-conflict']);
    expect(await causes(SCALE, apply(web(), SERVER))).toEqual([]);
  });

  test('is the only one that takes --force-conflicts', () => {
    expect(() => after(two, apply(two, '--force-conflicts'))).toThrow('only works with --server-side');
  });
});
