// Helpers for tests of the loader.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { InputError } from './input-error.ts';
import { loadScenario } from './load.ts';

export const WEB = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: main
        image: nginx:1.27
        resources:
          requests: {cpu: 250m}
`;

/** Takes text, objects, or a list of inputs. */
export function load(input: any, options: any = {}): any {
  if (typeof input === 'string') return loadScenario([{ text: input, name: 'in.yaml' }], options);
  return loadScenario(input.every((each) => each.kind) ? [{ objects: input }] : input, options);
}

export const ofKind = (loaded, kind): any[] => loaded.scenario.objects.filter((object) => object.kind === kind);
export const said = (loaded, level): string[] =>
  loaded.notices.filter((each) => each.level === level).map(({ place, message }) => `${place?.line ?? ''}: ${message}`);

export function refusal(input: any, options: any = {}): string {
  try {
    load(input, options);
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
  throw new Error('it was accepted');
}

/** A folder with these files, for the length of one test. */
export function folder(files: Record<string, string | Buffer>): string {
  const root = mkdtempSync(join(tmpdir(), 'kubeweave-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), contents);
  }
  return root;
}
