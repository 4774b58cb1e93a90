// Custom resources. Upstream: apiextensions-apiserver/pkg/registry/customresource. Schemas are not applied.
import { deepEqual } from '../../objects/equality.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { listObjects, type Store } from '../store.ts';
import type { Strategy } from './strategy.ts';

type DefinitionSpec = Readonly<{
  group?: string;
  names?: { kind?: string };
  versions?: readonly { subresources?: { status?: object } }[];
}>;

const PLAIN: Strategy = {
  needsResourceVersion: true,
  isNewGeneration: (next, previous) =>
    !deepEqual({ ...next, metadata: undefined }, { ...previous, metadata: undefined }),
};
const WITH_STATUS: Strategy = {
  ...PLAIN,
  initialStatus: () => undefined,
  prepareForStatusUpdate: (next, previous) => ({ ...previous, status: next.status }),
};

/** Without its definition in the store, or a status subresource in that, a status is a field like any other. */
export function customStrategy(store: Store, kind: string): Strategy {
  const definesStatus = (definition: ApiObject): boolean | undefined => {
    const { group, names, versions } = (definition.spec ?? {}) as DefinitionSpec;
    return `${names?.kind}.${group}` === kind && versions?.some((version) => version.subresources?.status);
  };
  return listObjects(store, 'CustomResourceDefinition').some(definesStatus) ? WITH_STATUS : PLAIN;
}
