// The smallest sound object of each kind that the scripts use.
import type { Json } from '../../model/objects/edit.ts';
import { builtInKinds, type KindInfo } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { customKinds, GADGET, SPROCKET, WIDGET } from './definitions.ts';

export const NAMESPACE = 'conformance';

export const LONG_AGO = '2020-01-01T00:00:00Z';
export const WEB = { app: 'web' };
export const selector = { matchLabels: WEB };
export const main = { name: 'main', image: 'app:1' };
const template = (spec: Json = {}): Json => ({ metadata: { labels: WEB }, spec: { containers: [main], ...spec } });
const jobTemplate = template({ restartPolicy: 'Never' });

const BODIES: Readonly<Record<string, Json>> = {
  Pod: { spec: { containers: [main] } },
  Node: { status: { capacity: { cpu: '4', memory: '16384Mi' } } },
  Deployment: { spec: { selector, template: template() } },
  ReplicaSet: { spec: { selector, template: template() } },
  DaemonSet: { spec: { selector, template: template() } },
  StatefulSet: { spec: { selector, template: template() } },
  ReplicationController: { spec: { template: template() } },
  Job: { spec: { template: jobTemplate } },
  CronJob: { spec: { schedule: '0 * * * *', jobTemplate: { spec: { template: jobTemplate } } } },
  PodDisruptionBudget: { spec: { selector, minAvailable: 1 } },
  PriorityClass: { value: 10 },
  Lease: { spec: { holderIdentity: 'one' } },
  ConfigMap: { data: { mode: 'on' } },
  [WIDGET]: { spec: { size: 1 } },
  [GADGET]: { spec: { size: 1 } },
  [SPROCKET]: { spec: { size: 1 } },
  Service: { spec: { selector: WEB, ports: [{ name: 'http', port: 80 }] } },
};
export const KINDS = Object.keys(BODIES);

export const kindInfo = (kind: string): KindInfo => builtInKinds.get(kind) ?? (customKinds.get(kind) as KindInfo);

/** The smallest sound object of a kind. */
export function baseObject(kind: string, name: string): ApiObject {
  const info = kindInfo(kind);
  const metadata = { name, namespace: info.namespaced ? NAMESPACE : undefined, labels: WEB };
  return { apiVersion: info.apiVersion, kind: info.kind, metadata, ...BODIES[kind] };
}
