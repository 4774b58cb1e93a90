// Generated nodes and pod templates: small, and crowded enough that filters, scores and preemption all matter.
import * as fc from 'fast-check';
import type { Arbitrary } from 'fast-check';
import { Annotation } from '../../model/objects/annotations.ts';
import { HOSTNAME_LABEL as HOST, ZONE_LABEL as ZONE } from '../../model/objects/node.ts';

export const one = fc.constantFrom;

export function sometimes<T>(oneIn: number, arbitrary: Arbitrary<T>): Arbitrary<T | undefined> {
  return fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, { arbitrary, weight: 1 });
}

const ZONES = ['east', 'west'];

/** Their sizes differ, so that one node often wins outright on score. */
export function node(name: string): Arbitrary<object> {
  const room = fc.record({ cpu: one('2', '2', '3', '6'), memory: one('4Gi', '8Gi'), pods: one('110', '110', '5') });
  const taint = fc.record({ key: one('special'), effect: one('NoSchedule', 'PreferNoSchedule') });
  return fc.record({
    apiVersion: one('v1'),
    kind: one('Node'),
    metadata: fc.record({ name: one(name), labels: fc.record({ [ZONE]: one(...ZONES), disk: one('ssd', 'hdd') }) }),
    spec: fc.record({ taints: sometimes(5, fc.tuple(taint)) }),
    status: room.map((each) => ({ capacity: each, allocatable: each })),
  });
}

const resources = fc
  .record({ cpu: one(undefined, '100m', '400m', '700m', '1500m'), memory: one(undefined, '256Mi', '1Gi', '3Gi') })
  .chain((requests) => fc.record({ requests: fc.constant(requests), limits: sometimes(5, fc.constant(requests)) }));

function affinity(apps: readonly string[]): Arbitrary<object> {
  const weight = one(1, 30, 100);
  const term = fc.record({
    topologyKey: one(HOST, ZONE),
    labelSelector: one(...apps).map((app) => ({ matchLabels: { app } })),
  });
  const toPods = fc.oneof(
    fc.record({ requiredDuringSchedulingIgnoredDuringExecution: fc.tuple(term) }),
    fc.record({
      preferredDuringSchedulingIgnoredDuringExecution: fc.tuple(fc.record({ weight, podAffinityTerm: term })),
    }),
  );
  const inZone = fc
    .tuple(one('In', 'NotIn'), one(...ZONES))
    .map(([operator, zone]) => ({ matchExpressions: [{ key: ZONE, operator, values: [zone] }] }));
  const toNodes = fc.oneof(
    fc.record({ requiredDuringSchedulingIgnoredDuringExecution: fc.record({ nodeSelectorTerms: fc.tuple(inZone) }) }),
    fc.record({ preferredDuringSchedulingIgnoredDuringExecution: fc.tuple(fc.record({ weight, preference: inZone })) }),
  );
  return fc.oneof(
    fc.record({ podAntiAffinity: toPods }),
    fc.record({ podAffinity: toPods }),
    fc.record({ nodeAffinity: toNodes }),
  );
}

export interface TemplateOptions {
  readonly app: string;
  /** Every app in the scenario, which affinity may name. */
  readonly apps: readonly string[];
  readonly run: Arbitrary<string | undefined>;
  readonly restartPolicy?: string;
  readonly hasSidecars: boolean;
}

export function template({ app, apps, run, restartPolicy, hasSidecars }: TemplateOptions): Arbitrary<object> {
  const helper = (name: string, policy?: string): Arbitrary<object> =>
    fc.record({ name: one(name), image: one('helper:1'), resources, restartPolicy: one(policy) });
  const init = [
    fc.tuple(helper('init')),
    ...(hasSidecars ? [fc.tuple(helper('sidecar', 'Always'), helper('init'))] : []),
  ];
  const main = fc.record({
    name: one('main'),
    image: one('app:1'),
    resources,
    ports: sometimes(8, fc.constant([{ containerPort: 80, hostPort: 8080 }])),
  });
  const spread = fc.record({
    maxSkew: one(1, 2),
    topologyKey: one(HOST, ZONE),
    whenUnsatisfiable: one('DoNotSchedule', 'ScheduleAnyway'),
    labelSelector: fc.constant({ matchLabels: { app } }),
  });
  return fc.record({
    metadata: run.map((how) => ({ labels: { app }, annotations: how && { [Annotation.run]: how } })),
    spec: fc.record({
      restartPolicy: one(restartPolicy),
      initContainers: sometimes<object>(4, fc.oneof(...init)),
      containers: fc.tuple(main),
      priorityClassName: sometimes(3, one('low', 'high')),
      tolerations: sometimes(4, fc.constant([{ key: 'special', operator: 'Exists' }])),
      nodeSelector: sometimes(7, fc.record({ disk: one('ssd', 'hdd') })),
      affinity: sometimes(3, affinity(apps)),
      topologySpreadConstraints: sometimes(5, fc.tuple(spread)),
    }),
  });
}
