// Small controllers and checks, for tests.
import { fileURLToPath } from 'node:url';
import { check, CheckFailure, defineController, ownedBy } from '../library/index.ts';

export const testdata = (name: string) => fileURLToPath(new URL(`testdata/${name}`, import.meta.url));
export const files = testdata('notes.yaml');
export const note = (text: string, name = 'a') => ({
  apiVersion: 'example.com/v1',
  kind: 'Note',
  metadata: { name },
  spec: { text },
});
export const NOTES = { group: 'example.com', version: 'v1', plural: 'notes' };

export const copyOf = (owner: any, data: object = { text: owner.spec.text }) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: owner.metadata.name, ownerReferences: [ownedBy(owner)] },
  data,
});

export const podOf = (owner: any, cpu = '1') => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: owner.metadata.name, ownerReferences: [ownedBy(owner)] },
  spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'app:1', resources: { requests: { cpu } } }] },
});

/** Calls `act` for each Note that is in the cache. */
export function forNotes(act: (note: any, client: any) => Promise<any>, more: any = {}) {
  return defineController({
    for: 'Note',
    owns: ['ConfigMap'],
    ...more,
    async reconcile(key, client) {
      const found = await client.get('Note', key);
      return found && act(found, client);
    },
  });
}

/** Keeps a ConfigMap with each Note's text. */
export const sound = forNotes(async (found, client) => void (await client.apply(copyOf(found))));

/** The result of checking the Notes, whatever the verdict. */
export function outcome(controller: any, more: any = {}) {
  return check({ files, controller, runs: 30, nodes: 1, out: false, workers: 1, ...more }).catch((error) => {
    if (error instanceof CheckFailure) return error.result;
    throw error;
  });
}

export async function broken(controller: any, more: any = {}) {
  return [...new Set((await outcome(controller, more)).violations.map(({ property }) => property))];
}
