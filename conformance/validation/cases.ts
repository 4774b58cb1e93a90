// Each sample with each field damaged in each way: what a real API server and the loader both judge.
import { readFileSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import type { ApiObject } from '../../model/objects/meta.ts';

/** By the letter that stands for it in the recording. */
const DAMAGE: Readonly<Record<string, unknown>> = {
  m: undefined,
  n: null,
  e: '',
  x: 'x',
  t: 'Not valid!',
  h: 'a'.repeat(300),
  z: 0,
  g: -1,
  f: 1.5,
  i: 2 ** 31 - 1,
  b: true,
  l: [],
  u: [null],
  o: {},
};

export interface Case {
  /** The sample and the path in it. */
  readonly field: string;
  readonly damage: string;
  readonly sample: ApiObject;
  readonly object: ApiObject;
}

export function readSamples(name: string): ApiObject[] {
  const text = readFileSync(`conformance/validation/${name}.yaml`, 'utf8');
  return parseAllDocuments(text).map((document) => document.toJS() as ApiObject);
}

function pathsIn(value: unknown): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])]);
}

function replaced(value: unknown, [key, ...rest]: readonly string[], put: unknown): unknown {
  if (key === undefined) return put;
  const entries = Object.entries(value as object)
    .map(([name, inner]): [string, unknown] => [name, name === key ? replaced(inner, rest, put) : inner])
    .filter(([, inner]) => inner !== undefined);
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

/** What picks the address of a request is left whole. */
export function casesOf(samples: readonly ApiObject[]): Case[] {
  return samples.flatMap((sample) =>
    pathsIn(sample)
      .filter((path) => !['apiVersion', 'kind', 'metadata.namespace'].includes(path.join('.')))
      .flatMap((path) =>
        Object.entries(DAMAGE).map(([damage, put]) => ({
          field: `${sample.kind} ${sample.metadata.name} ${path.join('.')}`,
          damage,
          sample,
          object: replaced(sample, path, put) as ApiObject,
        })),
      ),
  );
}

/** For each field, the letters of the damage that is accepted. */
export type Verdicts = Readonly<Record<string, string>>;

export const RECORDING = 'conformance/recordings/validation.json';

export function verdictsOf(cases: readonly Case[], accepted: readonly boolean[]): Verdicts {
  const verdicts: Record<string, string> = {};
  for (const [index, { field, damage }] of cases.entries())
    verdicts[field] = (verdicts[field] ?? '') + (accepted[index] ? damage : '');
  return verdicts;
}
