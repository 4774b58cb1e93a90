// JSON patch (RFC 6902), with the leniencies of the library that the API server uses.
import { deepEqual } from '../../objects/equality.ts';
import { isRecord } from '../../objects/edit.ts';
import { splitPointer } from '../../objects/json-pointer.ts';
import { edited, ownField } from './merge.ts';
import { PatchError } from './patch-error.ts';

type Edit = 'add' | 'replace' | 'remove';

function parsePointer(pointer: unknown): string[] {
  if (typeof pointer !== 'string' || !/^(\/|$)/.test(pointer)) throw new PatchError(`bad path ${String(pointer)}`);
  return splitPointer(pointer);
}

/** A negative index counts from the end. */
function indexIn(length: number, part: string): number {
  const index = /^-?\d+$/.test(part) ? Number(part) : NaN;
  if (!(index >= -length && index < length)) throw new PatchError(`no index ${part}`);
  return index < 0 ? index + length : index;
}

function child(parent: unknown, part: string): unknown {
  if (Array.isArray(parent)) return parent[indexIn(parent.length, part)];
  if (isRecord(parent)) return ownField(parent, part);
  throw new PatchError(`nothing holds ${part}`);
}

function editAt(parent: unknown, [part, ...rest]: readonly string[], edit: Edit, value: unknown): unknown {
  if (part === undefined) return value;
  if (rest.length > 0) return editAt(parent, [part], 'replace', editAt(child(parent, part), rest, edit, value));
  if (Array.isArray(parent)) {
    if (edit === 'add')
      return parent.toSpliced(part === '-' ? parent.length : indexIn(parent.length + 1, part), 0, value);
    const index = indexIn(parent.length, part);
    return edit === 'remove' ? parent.toSpliced(index, 1) : parent.with(index, value);
  }
  if (!isRecord(parent)) throw new PatchError(`nothing holds ${part}`);
  if (edit === 'remove' && ownField(parent, part) === undefined) throw new PatchError(`no field ${part} to remove`);
  return edited(parent, [[part, value]]);
}

function applyOperation(target: unknown, operation: unknown): unknown {
  if (!isRecord(operation)) throw new PatchError('an operation must be an object', true);
  const { op, value } = operation;
  const path = parsePointer(operation.path);
  switch (op) {
    case 'add':
    case 'replace':
      return editAt(target, path, op, value);
    case 'remove':
      return editAt(target, path, op, undefined);
    case 'test':
      if (deepEqual(path.reduce(child, target) ?? null, value ?? null)) return target;
      throw new PatchError(`testing value ${String(operation.path)} failed`);
    case 'copy':
    case 'move': {
      const from = parsePointer(operation.from);
      const rest = op === 'move' ? editAt(target, from, 'remove', undefined) : target;
      return editAt(rest, path, 'add', from.reduce(child, target));
    }
    default:
      throw new PatchError(`unknown operation ${String(op)}`);
  }
}

export function jsonPatch(target: unknown, patch: unknown): unknown {
  if (!Array.isArray(patch)) throw new PatchError('a JSON patch must be a list of operations', true);
  return patch.reduce(applyOperation, target);
}
