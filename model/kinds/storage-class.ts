// Upstream: pkg/apis/storage.
import { fill } from '../objects/edit.ts';
import type { StorageClass } from '../objects/storage.ts';
import { gap, type KindDefinition } from './kind.ts';
import { all, among, at, each, type Errors, oneOf, refuse, required } from './validation/errors.ts';
import { immutable } from './validation/immutable.ts';
import { qualifiedName } from './validation/names.ts';

function checkStorageClass(storageClass: StorageClass): Errors {
  const { provisioner, reclaimPolicy, volumeBindingMode, allowedTopologies } = storageClass;
  const terms = each(allowedTopologies, ({ matchLabelExpressions }) =>
    at(
      'matchLabelExpressions',
      !matchLabelExpressions?.length
        ? required(undefined)
        : each(matchLabelExpressions, ({ key, values }) =>
            all(at('key', qualifiedName(key)), refuse(!values?.length, 'values', 'needs at least one value')),
          ),
    ),
  );
  return all(
    at('provisioner', provisioner ? qualifiedName(provisioner.toLowerCase()) : required(provisioner)),
    at('reclaimPolicy', oneOf(reclaimPolicy, 'Delete', 'Retain')),
    at('volumeBindingMode', among(volumeBindingMode, 'Immediate', 'WaitForFirstConsumer')),
    at('allowedTopologies', terms),
  );
}

function checkStorageClassUpdate(next: StorageClass, previous: StorageClass): Errors {
  const fixed = immutable(
    'StorageClass',
    next,
    previous,
    'provisioner',
    'parameters',
    'reclaimPolicy',
    'volumeBindingMode',
  );
  return all(checkStorageClass(next), fixed);
}

export const storageClassKind: KindDefinition<StorageClass> = {
  kind: 'StorageClass',
  defaults: (object) => fill(object, { reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' }),
  check: checkStorageClass,
  checkUpdate: checkStorageClassUpdate,
  returnedWhenDeleted: true,
  gaps: [gap('allowVolumeExpansion', false, (allowed) => allowed === true)],
};
