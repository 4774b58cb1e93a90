// Which lists a strategic merge patch merges, and by what. Upstream: the `patchMergeKey` tags in k8s.io/api.

/** Stands for the merge key of a list of strings, which is merged as a set. */
export const BY_VALUE = '';

// By `parent.field`, or by the field alone where its parent does not matter.
const MERGE_KEYS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    'metadata.finalizers': BY_VALUE,
    'metadata.ownerReferences': 'uid',
    'status.conditions': 'type',
    'status.addresses': 'type',
    'status.podIPs': 'ip',
    'status.hostIPs': 'ip',
    'spec.podCIDRs': BY_VALUE,
    'spec.ports': 'port',
    'containers.ports': 'containerPort',
    'initContainers.ports': 'containerPort',
    'ephemeralContainers.ports': 'containerPort',
    'spec.containers': 'name',
    'spec.initContainers': 'name',
    'spec.ephemeralContainers': 'name',
    'spec.volumes': 'name',
    'spec.imagePullSecrets': 'name',
    'spec.schedulingGates': 'name',
    'spec.resourceClaims': 'name',
    'spec.hostAliases': 'ip',
    'spec.topologySpreadConstraints': 'topologyKey',
    env: 'name',
    volumeMounts: 'mountPath',
    volumeDevices: 'devicePath',
    secrets: 'name',
    webhooks: 'name',
  }),
);

/**
 * The field that identifies an item of the list at `field`, or undefined if the list is replaced whole.
 * `parent` is the name of the field above it, list indexes aside: `containers` for a container's `ports`.
 */
export function mergeKeyOf(parent: string, field: string): string | undefined {
  return MERGE_KEYS.get(`${parent}.${field}`) ?? MERGE_KEYS.get(field);
}

/** Whether the field is replaced whole although it is a map. Only a disruption budget's selector is. */
export function isReplacedWhole(kind: string, parent: string, field: string): boolean {
  return field === 'selector' && parent === 'spec' && kind === 'PodDisruptionBudget';
}

/** Whether `kubectl apply` sends `$retainKeys` for the field (or its items), which clears the fields not named. */
export function retainsKeys(parent: string, field: string): boolean {
  return parent === 'spec' && (field === 'strategy' || field === 'volumes' || field === 'resourceClaims');
}
