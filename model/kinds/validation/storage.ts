// What claims and volumes share. Upstream: core/validation.
import { amountOf, type Quantity } from '../../objects/quantity.ts';
import type { PersistentVolume } from '../../objects/storage.ts';
import { all, among, at, each, type Errors, refuse, required } from './errors.ts';
import { dnsSubdomain } from './names.ts';

export function checkTerms({ accessModes = [], volumeMode, storageClassName }: PersistentVolume['spec']): Errors {
  return all(
    refuse(accessModes.length === 0, 'accessModes', 'needs at least one access mode'),
    at(
      'accessModes',
      each(accessModes, (mode) => among(mode, 'ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod')),
    ),
    refuse(
      accessModes.includes('ReadWriteOncePod') && new Set(accessModes).size > 1,
      'accessModes',
      'may not have ReadWriteOncePod beside another mode',
    ),
    at('volumeMode', among(volumeMode, 'Filesystem', 'Block')),
    at('storageClassName', dnsSubdomain(storageClassName)),
  );
}

export function checkSize(field: string, size: Quantity | undefined): Errors {
  return size === undefined
    ? at(field, required(size))
    : refuse(amountOf('storage', size) <= 0, field, 'must be greater than zero');
}
