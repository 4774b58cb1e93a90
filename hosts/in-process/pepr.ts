// A Pepr module's entry file is half of its installation. `pepr deploy` adds the rest, which is made here unless the input
// has it: its stores with their definition, and its webhook configurations. One process both admits and watches, as under `pepr dev`.
import { listObjects } from '../../model/apiserver/store.ts';
import { replicaOf } from '../../model/client/user-controller.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { SECOND } from '../../model/objects/time.ts';
import { MUTATING, VALIDATING, webhooksOf } from '../../model/objects/webhook.ts';
import type { Link } from '../host.ts';

interface Binding {
  readonly event: string;
  readonly kind: Readonly<{ group: string; version?: string; kind: string; plural?: string }>;
  readonly isMutate?: boolean;
  readonly isValidate?: boolean;
}

type Capability = Readonly<{ bindings: readonly Binding[] }>;
type Settings = Readonly<{ uuid: string; onError?: string; alwaysIgnore?: { namespaces?: readonly string[] } }>;
type PeprModule = new (manifest: { pepr: Settings }, capabilities?: readonly Capability[], options?: object) => object;

export const PEPR = 'pepr';
const NAMESPACE = 'pepr-system';
const STORE = 'PeprStore.pepr.dev';
const START_UP_PROBE = 30 * SECOND;

const FOR_THE_STORE: readonly ApiObject[] = [
  { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } },
  {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'peprstores.pepr.dev' },
    spec: {
      group: 'pepr.dev',
      scope: 'Namespaced',
      names: { kind: 'PeprStore', plural: 'peprstores' },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
        },
      ],
    },
  },
];

/** As an earlier start left them. Pepr patches the label, and applies the same data again if that fails. */
function storesOf({ uuid }: Settings): ApiObject[] {
  return ['store', 'schedule'].map((use) => ({
    apiVersion: 'pepr.dev/v1',
    kind: 'PeprStore',
    metadata: { name: `pepr-${uuid}-${use}`, namespace: NAMESPACE, labels: { 'pepr.dev-cacheID': '0' } },
    data: { __pepr_do_not_delete__: 'k-thx-bye' },
  }));
}

function configurationOf(kind: string, settings: Settings, bindings: readonly Binding[]): ApiObject[] {
  const name = `pepr-${settings.uuid}`;
  const rules = bindings.map(({ event, kind: { group, version, kind: singular, plural } }) => ({
    operations: event === 'CREATEORUPDATE' ? ['CREATE', 'UPDATE'] : [event],
    apiGroups: [group],
    apiVersions: [version || '*'],
    resources: [plural || `${singular.toLowerCase()}s`],
  }));
  const ignored = ['kube-system', NAMESPACE, ...(settings.alwaysIgnore?.namespaces ?? [])];
  const path = `/${kind === MUTATING ? 'mutate' : 'validate'}/${process.env.PEPR_API_PATH}`;
  const webhook = {
    name: `${name}.pepr.dev`,
    clientConfig: { service: { namespace: NAMESPACE, name, path } },
    rules,
    failurePolicy: settings.onError === 'reject' ? 'Fail' : 'Ignore',
    namespaceSelector: {
      matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ignored }],
    },
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
  };
  const configuration = {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    metadata: { name },
    webhooks: [webhook],
  };
  return rules.length > 0 ? [configuration] : [];
}

/** Pepr tries only once to open its store. It has no /healthz until then, so the kubelet restarts it. */
function probeStartUp({ world, replicaName }: Link): void {
  const isWatched = (): boolean =>
    [...world.processes.values()].some(
      ({ name, informers }) => replicaOf(name) === replicaName && informers.has(STORE),
    );
  setTimeout(() => isWatched() || process.exit(0), START_UP_PROBE).unref();
}

/** Called in a guest. Gives the package's exports. */
export function installedPepr(load: () => unknown, link: Link | undefined): object {
  const given = [MUTATING, VALIDATING]
    .flatMap((kind) => (link ? listObjects(link.world.store, kind) : []))
    .flatMap(webhooksOf);
  const path = given.find(({ name }) => name.endsWith('.pepr.dev'))?.clientConfig?.service?.path;
  process.env.PEPR_API_PATH ??= path?.split('/').at(-1) ?? 'kubeweave';
  if (process.env.PEPR_WATCH_MODE === undefined) process.env.PEPR_MODE ??= 'dev';
  link?.install(FOR_THE_STORE, PEPR);
  const exports = load() as { PeprModule: PeprModule };
  const PeprModule = new Proxy(exports.PeprModule, {
    construct(target, values: ConstructorParameters<PeprModule>) {
      const [{ pepr }, capabilities = []] = values;
      const bindings = capabilities.flatMap((capability) => capability.bindings);
      const admits = process.env.PEPR_WATCH_MODE !== 'true';
      const bound = (role: 'isMutate' | 'isValidate'): Binding[] => bindings.filter((each) => admits && each[role]);
      link?.install(
        [
          ...storesOf(pepr),
          ...configurationOf(MUTATING, pepr, bound('isMutate')),
          ...configurationOf(VALIDATING, pepr, bound('isValidate')),
        ],
        PEPR,
      );
      if (link) probeStartUp(link);
      return new target(...values);
    },
  });
  return { ...exports, PeprModule };
}
