// Defaults of pod specs. Upstream: pkg/apis/core/v1/defaults.go. Volume sources of storage vendors are left as they are.
import {
  fieldSet,
  fill,
  isRecord,
  type Json,
  mapRecords,
  omitEmpty,
  withFields,
  within,
  withinEach,
} from '../../objects/edit.ts';
import { memoize } from '../../objects/memo.ts';
import type { PodSpec } from '../../objects/pod.ts';
import { formatAmount } from '../../objects/quantity.ts';
import { podRequests } from '../../objects/resources.ts';
import { tidyMetadata } from './metadata.ts';
import { canonicalList, canonicalResources } from './quantities.ts';

const EMPTY = Object.freeze({});
const SPEC = {
  restartPolicy: 'Always',
  terminationGracePeriodSeconds: 30,
  dnsPolicy: 'ClusterFirst',
  securityContext: EMPTY,
  schedulerName: 'default-scheduler',
};
const CONTAINER = {
  resources: EMPTY,
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
};
const PROBE = { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 };

const OMITTED_IN_SPEC = fieldSet(`volumes initContainers nodeSelector nodeName hostNetwork hostPID hostIPC hostname
  subdomain imagePullSecrets tolerations hostAliases priorityClassName readinessGates overhead schedulingGates
  topologySpreadConstraints serviceAccountName serviceAccount`);
const OMITTED_IN_CONTAINER = fieldSet('command args workingDir ports env envFrom volumeMounts stdin tty');
const OMITTED_IN_RESOURCES = fieldSet('limits requests');
const OMITTED_IN_PROBE = fieldSet(`initialDelaySeconds ${Object.keys(PROBE).join(' ')}`);
const OMITTED_IN_PORT = fieldSet('name hostPort hostIP');
const OMITTED_IN_TOLERATION = fieldSet('key operator value effect');

/** Also remembers that the result needs nothing more, as it is what the next request will hold. */
function idempotent<T extends object>(edit: (value: T) => T): (value: T) => T {
  const results = new WeakMap<T, T>();
  return (value) => {
    let result = results.get(value);
    if (result === undefined) {
      results.set(value, (result = edit(value)));
      if (result !== value) results.set(result, result);
    }
    return result;
  };
}

/** Lists are remembered apart from their spec, which controllers copy for each pod. */
function eachOf(edit: (item: Json) => Json): (list: unknown) => unknown {
  const editList = idempotent((list: object) => mapRecords(list, edit));
  return (list) => (Array.isArray(list) ? editList(list) : list);
}

/** The outline of an image's name: a registry, a path in lower case, a tag and a digest. Any other has no tag to go by. */
const REFERENCE =
  /^(?=[^@]{1,384}(@|$))([a-zA-Z\d[][\w.:[\]-]*\/)?(?![^:@]{256})[a-z\d]+(([./]|__?|-+)[a-z\d]+)*(:\w[\w.-]{0,127})?(@.+)?$/;

function pullPolicy(image: unknown): string {
  if (typeof image !== 'string' || !REFERENCE.test(image)) return 'IfNotPresent';
  const [name = '', digest] = image.split('@');
  const tag = /:([^/:]*)$/.exec(name)?.[1];
  return tag === 'latest' || (tag === undefined && digest === undefined) ? 'Always' : 'IfNotPresent';
}

const handler = (action: Json): Json => within(action, 'httpGet', (get) => fill(get, { path: '/', scheme: 'HTTP' }));
const probe = (each: Json): Json => fill(omitEmpty(handler(each), OMITTED_IN_PROBE), PROBE);
const fieldSource = (source: Json): Json => within(source, 'fieldRef', (field) => fill(field, { apiVersion: 'v1' }));
const fieldSources = (source: Json): Json => withinEach(source, 'items', fieldSource);

const containers = eachOf((given) => {
  let container = fill(omitEmpty(given, OMITTED_IN_CONTAINER), {
    ...CONTAINER,
    imagePullPolicy: pullPolicy(given.image),
  });
  container = within(container, 'resources', (each) => canonicalResources(omitEmpty(each, OMITTED_IN_RESOURCES)));
  container = withinEach(container, 'ports', (port) => fill(omitEmpty(port, OMITTED_IN_PORT), { protocol: 'TCP' }));
  container = withinEach(container, 'env', (variable) => within(variable, 'valueFrom', fieldSource));
  for (const name of ['livenessProbe', 'readinessProbe', 'startupProbe']) container = within(container, name, probe);
  return within(container, 'lifecycle', (hooks) => within(within(hooks, 'postStart', handler), 'preStop', handler));
});

const volumes = eachOf((given) => {
  if (Object.keys(given).every((field) => field === 'name' || given[field] === undefined)) {
    return { ...given, emptyDir: EMPTY };
  }
  let volume = within(given, 'hostPath', (source) => fill(source, { type: '' }));
  for (const name of ['secret', 'configMap', 'downwardAPI', 'projected']) {
    volume = within(volume, name, (source) => fill(source, { defaultMode: 0o644 }));
  }
  return within(within(volume, 'downwardAPI', fieldSources), 'projected', (projected) =>
    withinEach(projected, 'sources', (source) =>
      within(within(source, 'downwardAPI', fieldSources), 'serviceAccountToken', (token) =>
        fill(token, { expirationSeconds: 3600 }),
      ),
    ),
  );
});

const tolerations = eachOf((toleration) => omitEmpty(toleration, OMITTED_IN_TOLERATION));

const templateSpec = idempotent((given: Json): Json => {
  const spec = fill(omitEmpty(given, OMITTED_IN_SPEC), SPEC);
  const account = spec.serviceAccountName ?? spec.serviceAccount;
  return withFields(within(within(spec, 'overhead', canonicalList), 'resources', canonicalResources), {
    // Admission comes before validation, which then refuses a pod with none.
    containers: containers(spec.containers ?? []),
    initContainers: containers(spec.initContainers),
    volumes: volumes(spec.volumes),
    tolerations: tolerations(spec.tolerations),
    serviceAccountName: account,
    serviceAccount: account,
  });
});

export const templateDefaults = idempotent((template: Json): Json => {
  return within(within(fill(template, { metadata: EMPTY }), 'metadata', tidyMetadata), 'spec', templateSpec);
});

function requestsFromLimits(resources: Json): Json {
  if (!isRecord(resources.limits)) return resources;
  return withFields(resources, { requests: fill((resources.requests ?? EMPTY) as Json, resources.limits) });
}

const requesting = eachOf((container) => within(container, 'resources', requestsFromLimits));
const onHostPorts = eachOf((container) =>
  withinEach(container, 'ports', (port) => fill(port, { hostPort: port.containerPort })),
);

/** With limits of its own, a pod requests what its containers do in all, or else its limits. */
function podLevelRequests(resources: Json, spec: PodSpec): Json {
  if (!isRecord(resources.limits) || !Array.isArray(spec.containers)) return resources;
  const total = podRequests({ containers: spec.containers, initContainers: spec.initContainers });
  const sum = (name: string): string | undefined =>
    total[name] === undefined ? undefined : formatAmount(name, total[name]);
  const requests = fill((resources.requests ?? EMPTY) as Json, { cpu: sum('cpu'), memory: sum('memory') });
  return requestsFromLimits(withFields(resources, { requests }));
}

/** A Pod gets a few defaults that a template does not. */
export const podSpecDefaults = memoize((given: Json): Json => {
  const spec = fill(templateSpec(given), { enableServiceLinks: true });
  const complete = (list: unknown): unknown => (spec.hostNetwork ? onHostPorts(requesting(list)) : requesting(list));
  const pod = withFields(spec, {
    ...(Number(spec.terminationGracePeriodSeconds) < 0 && { terminationGracePeriodSeconds: 1 }),
    containers: complete(spec.containers),
    initContainers: complete(spec.initContainers),
  });
  return within(pod, 'resources', (resources) => podLevelRequests(resources, pod as PodSpec));
});
