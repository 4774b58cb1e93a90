// Probes, hooks, variables and security contexts: what the model never reads, but the API server can still refuse.
import type { IntOrString } from '../../objects/meta.ts';
import {
  all,
  at,
  cached,
  type Errors,
  exactlyOneOf,
  inRange,
  NONE,
  nonNegative,
  oneOf,
  quote,
  refuse,
  required,
} from './errors.ts';
import { portName } from './names.ts';

type Endpoint = Readonly<{ port?: IntOrString; scheme?: string }>;
export type Handler = Readonly<{
  exec?: Readonly<{ command?: readonly string[] }>;
  httpGet?: Endpoint;
  tcpSocket?: Endpoint;
  grpc?: Endpoint;
  sleep?: object;
}>;

const TIMINGS = [
  'initialDelaySeconds',
  'timeoutSeconds',
  'periodSeconds',
  'successThreshold',
  'failureThreshold',
] as const;
export type Probe = Handler & Readonly<Partial<Record<(typeof TIMINGS)[number], number>>>;

function checkEndpoint(endpoint: Endpoint | undefined): Errors {
  if (!endpoint) return NONE;
  const { port, scheme } = endpoint;
  return all(
    at('port', all(required(port), typeof port === 'string' ? portName(port) : inRange(port, 1, 65535))),
    at('scheme', oneOf(scheme, 'HTTP', 'HTTPS')),
  );
}

export function checkHandler(handler: Handler | undefined, otherAction: 'grpc' | 'sleep'): Errors {
  if (!handler) return NONE;
  return all(
    exactlyOneOf(handler, 'exec', 'httpGet', 'tcpSocket', otherAction),
    refuse(handler.exec && !handler.exec.command?.length, 'exec.command', 'is required'),
    ...(['httpGet', 'tcpSocket', 'grpc'] as const).map((action) => at(action, checkEndpoint(handler[action]))),
  );
}

export function checkProbe(probe: Probe | undefined, isReadiness: boolean): Errors {
  if (!probe) return NONE;
  return all(
    checkHandler(probe, 'grpc'),
    nonNegative(probe, ...TIMINGS),
    refuse(!isReadiness && (probe.successThreshold ?? 1) > 1, 'successThreshold', 'must be 1'),
  );
}

type KeyReference = Readonly<{ name?: string; key?: string }>;
export type Variable = Readonly<{
  name?: string;
  value?: string;
  valueFrom?: Readonly<{
    fieldRef?: Readonly<{ fieldPath?: string }>;
    resourceFieldRef?: object;
    configMapKeyRef?: KeyReference;
    secretKeyRef?: KeyReference;
    fileKeyRef?: object;
  }>;
}>;

const POD_FIELD =
  /^(metadata\.(name|namespace|uid|(labels|annotations)\['.+'\])|spec\.(nodeName|host|serviceAccountName)|status\.(host|pod)IPs?)$/;

export function checkVariable({ name, value, valueFrom: from }: Variable): Errors {
  const errors = all(at('name', required(name)), refuse(name?.includes('='), 'name', `must not hold '='`));
  if (!from) return errors;
  const field = from.fieldRef?.fieldPath ?? '';
  return all(
    errors,
    refuse(!!value, 'valueFrom', 'may not be set beside value'),
    at(
      'valueFrom',
      exactlyOneOf(from, 'fieldRef', 'resourceFieldRef', 'configMapKeyRef', 'secretKeyRef', 'fileKeyRef'),
    ),
    refuse(
      from.fieldRef && !POD_FIELD.test(field),
      'valueFrom.fieldRef.fieldPath',
      `${quote(field)} is not a field that a variable can take`,
    ),
    ...(['configMapKeyRef', 'secretKeyRef'] as const).map((source) =>
      refuse(from[source] && !(from[source].name && from[source].key), ['valueFrom', source], 'needs name and key'),
    ),
  );
}

const IDS = ['runAsUser', 'runAsGroup', 'fsGroup'] as const;
export type SecurityContext = Readonly<Partial<Record<(typeof IDS)[number], number>>> &
  Readonly<{ privileged?: boolean; allowPrivilegeEscalation?: boolean; seccompProfile?: Readonly<{ type?: string }> }>;

export const checkSecurity = cached((context: SecurityContext) => {
  const { privileged, allowPrivilegeEscalation, seccompProfile: profile } = context;
  const profileType = all(required(profile?.type), oneOf(profile?.type, 'RuntimeDefault', 'Localhost', 'Unconfined'));
  return all(
    ...IDS.map((field) => at(field, inRange(context[field], 0, 2 ** 31 - 1))),
    refuse(
      privileged && allowPrivilegeEscalation === false,
      'allowPrivilegeEscalation',
      'cannot be false when privileged',
    ),
    profile ? at('seccompProfile.type', profileType) : NONE,
  );
});
