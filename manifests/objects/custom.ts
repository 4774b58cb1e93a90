// Custom resources against the definitions in the same input, as the API server would take them.
import { unknownFields } from '../../model/apiserver/custom/schema.ts';
import { definedStrategy, schemaOf } from '../../model/apiserver/strategies/custom.ts';
import { formatPath } from '../../model/kinds/validation/index.ts';
import { type CustomKind, definedKinds } from '../../model/objects/definitions.ts';
import { kindOf } from '../../model/objects/kinds.ts';
import { InputError } from '../input-error.ts';
import type { Notice } from '../input.ts';
import type { Entry } from './admit.ts';

function check({ object, placeOf }: Entry, info: CustomKind, notices: Notice[]): void {
  const subject = `${object.kind} ${object.metadata.name}`;
  const served = info.versions.filter((version) => version.served !== false).map(({ name }) => name);
  if (!served.some((name) => object.apiVersion.endsWith(`/${name}`))) {
    const message = `${subject}: its definition serves ${served.join(', ') || 'no version'}, not ${object.apiVersion}`;
    throw new InputError(message, placeOf(['apiVersion']));
  }
  const unknown = unknownFields(schemaOf(info, object), object);
  const strategy = definedStrategy(info);
  const [error] = strategy.validate?.(strategy.decode?.(object) ?? object) ?? [];
  if (error) {
    const hint = unknown[0] ? ` (${formatPath(unknown[0])} is not in its schema)` : '';
    throw new InputError(`${subject}: ${formatPath(error.path)}: ${error.message}${hint}`, placeOf(error.path));
  }
  for (const path of unknown) {
    const message = `${subject}: ${formatPath(path)} is not in its schema, and is pruned`;
    notices.push({ level: 'warning', message, place: placeOf(path) });
  }
}

export function checkCustomResources(entries: readonly Entry[], notices: Notice[]): void {
  const kinds = new Map(definedKinds(entries.map(({ object }) => object)).map((info) => [info.id, info]));
  if (kinds.size === 0) return;
  for (const entry of entries) {
    const info = kinds.get(kindOf(entry.object));
    if (info) check(entry, info, notices);
  }
}
