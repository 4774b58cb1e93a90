// Containers and volumes. Upstream: core/validation. Of a volume's source, only what names it is checked.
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
import {
  checkHandler,
  checkProbe,
  checkSecurity,
  checkVariable,
  type Handler,
  type Probe,
  type SecurityContext,
  type Variable,
} from './runtime.ts';

const PROBES = ['livenessProbe', 'readinessProbe', 'startupProbe'] as const;

/** With the fields that only validation reads. */
type FullContainer = Container &
  Readonly<Partial<Record<(typeof PROBES)[number], Probe>>> &
  Readonly<{
    imagePullPolicy?: string;
    lifecycle?: Readonly<{ postStart?: Handler; preStop?: Handler }>;
    securityContext?: SecurityContext;
    env?: readonly Variable[];
    volumeDevices?: readonly Readonly<{ name?: string }>[];
    volumeMounts?: readonly Readonly<{ name?: string; mountPath?: string; mountPropagation?: string }>[];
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

function checkContainer(container: FullContainer): Errors {
  const newPath = distinct('mount path');
  return all(
    at('name', all(required(container.name), dnsLabel(container.name))),
    at('image', required(container.image)),
    at('imagePullPolicy', oneOf(container.imagePullPolicy, 'Always', 'IfNotPresent', 'Never')),
    at('ports', checkPorts(container.ports)),
    at('resources', checkResources(container.resources)),
    at('env', each(container.env, checkVariable)),
    at('securityContext', checkSecurity(container.securityContext)),
    at('lifecycle.postStart', checkHandler(container.lifecycle?.postStart, 'sleep')),
    at('lifecycle.preStop', checkHandler(container.lifecycle?.preStop, 'sleep')),
    at(
      'volumeMounts',
      each(container.volumeMounts, ({ name, mountPath, mountPropagation }) =>
        all(
          at('name', required(name)),
          at('mountPath', all(required(mountPath), newPath(mountPath))),
          at('mountPropagation', oneOf(mountPropagation, 'None', 'HostToContainer', 'Bidirectional')),
        ),
      ),
    ),
    ...PROBES.map((field) => at(field, checkProbe(container[field], field === 'readinessProbe'))),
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
        refuse(
          !!container[field] && !container.restartPolicy,
          field,
          'needs restartPolicy: Always on an init container',
        ),
      ),
    ),
  ),
);

const SOURCE_NAMES = [
  ['persistentVolumeClaim', 'claimName'],
  ['configMap', 'name'],
  ['secret', 'secretName'],
  ['hostPath', 'path'],
  ['csi', 'driver'],
] as const;

const checkVolumes = cached((volumes: readonly Volume[]) => {
  const newName = distinct('volume name');
  return each(volumes, ({ name, ...sources }) => {
    const types = Object.entries(sources).flatMap(([type, source]) => (source === undefined ? [] : type));
    const byType = sources as Readonly<Record<string, Readonly<Record<string, unknown>> | undefined>>;
    return all(
      at('name', all(required(name), dnsLabel(name), newName(name))),
      types.length > 1 ? fail(`may have only one source, and has ${types.join(' and ')}`) : NONE,
      ...SOURCE_NAMES.map(([type, field]) =>
        refuse(byType[type] && !byType[type][field], [type, field], 'is required'),
      ),
    );
  });
});

function checkTogether(spec: PodSpec, claimTemplates: readonly string[]): Errors {
  const newName = distinct('container name');
  const volumes = new Set([...claimTemplates, ...(spec.volumes ?? []).map(({ name }) => name)]);
  const checkMount = ({ name }: Readonly<{ name?: string }>): Errors =>
    refuse(!!name && !volumes.has(name), 'name', `the pod has no volume named ${quote(name)}`);
  const checkUse = ({ name, volumeMounts, volumeDevices }: FullContainer): Errors =>
    all(
      at('name', newName(name)),
      at('volumeMounts', each(volumeMounts, checkMount)),
      at('volumeDevices', each(volumeDevices, checkMount)),
    );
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
