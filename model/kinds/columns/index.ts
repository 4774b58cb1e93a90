// The columns that `kubectl get` prints for each kind, after NAME.
import { kindOf } from '../../objects/kinds.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { kindDefinitions } from '../index.ts';
import { AGE, type Columns } from './cells.ts';

/** The kinds whose objects do something in the model. */
export const TABLED_KINDS: readonly string[] = [...kindDefinitions.values()].flatMap(({ kind, columns }) =>
  columns ? kind : [],
);

function columnsOf(kind: string): Columns<ApiObject> {
  return kindDefinitions.get(kind)?.columns ?? { AGE };
}

export function headerOf(kind: string): string[] {
  return Object.keys(columnsOf(kind));
}

export function cellsOf(object: ApiObject, now: number): string[] {
  return Object.values(columnsOf(kindOf(object))).map((cell) => String(cell(object, now) ?? 0));
}
