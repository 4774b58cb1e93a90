// Upstream: `ValidateConfigMap` in pkg/apis/core/validation.
import { memoize } from '../objects/memo.ts';
import type { ApiObject, Labels } from '../objects/meta.ts';
import type { KindDefinition } from './kind.ts';
import { base64Bytes, checkImmutable, checkKeys, MAX_DATA_BYTES, textBytes } from './validation/data.ts';
import { all, at, cached, eachEntry, type Errors, fail, NONE, refuse } from './validation/errors.ts';

type ConfigMap = ApiObject & Readonly<{ data?: Labels; binaryData?: Labels; immutable?: boolean }>;

// Each run creates the input's ConfigMaps anew, and they can be large.
const checkData = cached<Labels>(checkKeys);
const sizeOf = memoize((data: Labels) => textBytes(data));

function checkConfigMap({ data, binaryData }: ConfigMap): Errors {
  const size = (data ? sizeOf(data) : 0) + base64Bytes(binaryData);
  return all(
    at('data', checkData(data)),
    at(
      'data',
      eachEntry(binaryData, (key) =>
        data && Object.hasOwn(data, key) ? fail('duplicate of key present in binaryData') : NONE,
      ),
    ),
    at('binaryData', checkData(binaryData)),
    refuse(size > MAX_DATA_BYTES, [], `may not be more than ${MAX_DATA_BYTES} bytes`),
  );
}

export const configMapKind: KindDefinition<ConfigMap> = {
  kind: 'ConfigMap',
  check: checkConfigMap,
  checkUpdate: (next, previous) => all(checkImmutable(next, previous, 'data', 'binaryData'), checkConfigMap(next)),
};
