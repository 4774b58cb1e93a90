// Containers and volumes. Upstream: core/validation. Security contexts and the insides of volume sources are left out.
import type { Container, ContainerPort, PodSpec, Volume } from '../../objects/pod.ts';
import {
  all,
  at,
  cached,
  distinct,
  each,
  type Errors,
  fail,
  inRange,
  NONE,
  oneOf,
  quote,
  refuse,
  required,
} from './errors.ts';
import { dnsLabel, portName } from './names.ts';
import { checkResources } from './resources.ts';

const PROBES = ['livenessProbe', 'readinessProbe', 'startupProbe'] as const;
const PROBE_ACTIONS = ['exec', 'httpGet', 'tcpSocket', 'grpc'];

type Probe = Readonly<Record<string, unknown>>;
/** With the fields that only validation reads. */
type FullContainer = Container &
  Readonly<Partial<Record<(typeof PROBES)[number] | 'lifecycle', Probe>>> &
  Readonly<{
    imagePullPolicy?: string;
    env?: readonly Readonly<{ name?: string; value?: string; valueFrom?: object }>[];
    volumeMounts?: readonly Readonly<{ name?: string; mountPath?: string }>[];
  }>;

function checkPorts(ports: readonly ContainerPort[] | undefined): Errors {
  const newName = distinct('port name');
  return each(ports, ({ name, containerPort, hostPort, protocol }) =>
    all(
      at('name', all(portName(name), newName(name))),
      at('containerPort', all(required(containerPort), inRange(containerPort, 1, 65535))),
      at('hostPort', inRange(hostPort, 0, 65535)),
      at('protocol', oneOf(protocol, 'TCP', 'UDP', 'SCTP')),
    ),
  );
}

function checkProbe(probe: Probe | undefined, field: string): Errors {
  if (probe === undefined) return NONE;
  const actions = PROBE_ACTIONS.filter((action) => probe[action] !== undefined);
  if (actions.length !== 1) return fail(`needs exactly one of ${PROBE_ACTIONS.join(', ')}`);
  return refuse(field !== 'readinessProbe' && Number(probe.successThreshold) > 1, 'successThreshold', 'must be 1');
}

function checkContainer(container: FullContainer): Errors {
  const newPath = distinct('mount path');
  return all(
    at('name', all(required(container.name), dnsLabel(container.name))),
    at('image', required(container.image)),
    at('imagePullPolicy', oneOf(container.imagePullPolicy, 'Always', 'IfNotPresent', 'Never')),
    at('ports', checkPorts(container.ports)),
    at('resources', checkResources(container.resources)),
    at(
      'env',
      each(container.env, ({ name, value, valueFrom }) =>
        all(
          at('name', required(name)),
          refuse(name?.includes('='), 'name', `must not hold '='`),
          refuse(!!value && !!valueFrom, 'valueFrom', 'may not be set beside value'),
        ),
      ),
    ),
    at(
      'volumeMounts',
      each(container.volumeMounts, ({ name, mountPath }) =>
        all(at('name', required(name)), at('mountPath', all(required(mountPath), newPath(mountPath)))),
      ),
    ),
    ...PROBES.map((field) => at(field, checkProbe(container[field], field))),
  );
}

const checkMainContainers = cached((containers: readonly Container[]) => {
  const newHostPort = distinct('host port');
  return each(containers, (container) =>
    all(
      checkContainer(container),
      refuse(container.restartPolicy !== undefined, 'restartPolicy', 'may be set only on an init container'),
      at(
        'ports',
        each(container.ports, ({ hostIP = '', hostPort, protocol = 'TCP' }) =>
          hostPort ? at('hostPort', newHostPort(`${hostIP}:${hostPort}/${protocol}`)) : NONE,
        ),
      ),
    ),
  );
});

const checkInitContainers = cached((containers: readonly FullContainer[]) =>
  each(containers, (container) =>
    all(
      checkContainer(container),
      at('restartPolicy', oneOf(container.restartPolicy, 'Always')),
      ...[...PROBES, 'lifecycle' as const].map((field) =>
        refuse(container[field] && !container.restartPolicy, field, 'needs restartPolicy: Always on an init container'),
      ),
    ),
  ),
);

const checkVolumes = cached((volumes: readonly Volume[]) => {
  const newName = distinct('volume name');
  return each(volumes, ({ name, ...sources }) => {
    const types = Object.entries(sources).flatMap(([type, source]) => (source === undefined ? [] : type));
    const claim = sources.persistentVolumeClaim;
    return all(
      at('name', all(required(name), dnsLabel(name), newName(name))),
      types.length > 1 ? fail(`may have only one source, and has ${types.join(' and ')}`) : NONE,
      claim ? at('persistentVolumeClaim.claimName', required(claim.claimName)) : NONE,
    );
  });
});

function checkTogether(spec: PodSpec, claimTemplates: readonly string[]): Errors {
  const newName = distinct('container name');
  const volumes = new Set([...claimTemplates, ...(spec.volumes ?? []).map(({ name }) => name)]);
  const checkMount = ({ name }: Readonly<{ name?: string }>): Errors =>
    refuse(!!name && !volumes.has(name), 'name', `the pod has no volume named ${quote(name)}`);
  const checkUse = ({ name, volumeMounts }: FullContainer): Errors =>
    all(at('name', newName(name)), at('volumeMounts', each(volumeMounts, checkMount)));
  const checkHostPort = ({ hostPort, containerPort }: ContainerPort): Errors =>
    refuse(!!hostPort && hostPort !== containerPort, 'hostPort', 'must equal containerPort when hostNetwork is true');
  const checkHostPorts = ({ ports }: Container): Errors => at('ports', each(ports, checkHostPort));
  return all(
    at('volumes', checkVolumes(spec.volumes)),
    at('containers', all(checkMainContainers(spec.containers), each(spec.containers, checkUse))),
    at('initContainers', all(checkInitContainers(spec.initContainers), each(spec.initContainers, checkUse))),
    spec.hostNetwork ? at('containers', each(spec.containers, checkHostPorts)) : NONE,
  );
}

// The pods of a template are copies of its spec that share these parts.
const accepted = new WeakMap<readonly Container[], PodSpec>();

/** `claimTemplates` names the volumes that a StatefulSet adds to each pod. */
export function checkContainers(spec: PodSpec, claimTemplates?: readonly string[]): Errors {
  if (!spec.containers?.length) return at('containers', fail('needs at least one container'));
  if (claimTemplates) return checkTogether(spec, claimTemplates);
  const known = accepted.get(spec.containers);
  if (
    known !== undefined &&
    known.initContainers === spec.initContainers &&
    known.volumes === spec.volumes &&
    known.hostNetwork === spec.hostNetwork
  ) {
    return NONE;
  }
  const errors = checkTogether(spec, []);
  if (errors.length === 0) accepted.set(spec.containers, spec);
  return errors;
}
