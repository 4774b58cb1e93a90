// The eight failures of Kivi (USENIX ATC 2024), rebuilt as ordinary manifests for any number of nodes. See catalogue/kivi/README.md.
import { DUPLICATES, SPREAD } from '../../model/descheduler/policy.ts';
import {
  autoscaler,
  budget,
  deployment,
  descheduler,
  HOSTNAME,
  nodeName,
  nodes,
  spread,
  steps,
  ZONE,
} from './parts.ts';

export interface KiviCase {
  readonly id: string;
  readonly breaks: string;
  readonly fault: string;
  readonly mend: string;
  documents(size: number, mended: boolean): readonly string[];
  /** The manifest that its steps apply, as `LATER`. */
  later?(): string;
}

const LATER = 'later.yaml';
const OVERLOADED = ['kubeweave/usage: cpu=1600m'];

export const kiviCases: readonly KiviCase[] = [
  {
    id: 'k1-startup-overshoot',
    breaks: 'autoscaler-steady',
    fault: 'Pods are ready while their start-up still keeps them busy, so the autoscaler climbs to its maximum.',
    mend: 'The scale-up window outlasts the start-up.',
    documents(size, mended) {
      const min = Math.max(1, Math.floor(size / 5));
      const says = [
        'kubeweave/startup-usage: cpu=800m',
        "kubeweave/startup-seconds: '30'",
        'kubeweave/usage: cpu=300m',
      ];
      const behavior = mended ? ['behavior: {scaleUp: {stabilizationWindowSeconds: 60}}'] : [];
      return [deployment({ says, replicas: min }), autoscaler(min, 2 * size, 50, ...behavior), nodes(size)];
    },
  },
  {
    id: 'k2-replicas-dropped',
    breaks: 'autoscaler-bounds',
    fault: 'A manifest without replicas is applied over one that had them, which resets them to 1.',
    mend: 'No version of the manifest sets replicas.',
    documents: (size, mended) => [
      steps('do: wait 1m', `then: ${LATER}`),
      deployment({ says: OVERLOADED, ...(!mended && { replicas: size }) }),
      autoscaler(size, size + 2, 50),
      nodes(size),
    ],
    later: () => deployment({ says: OVERLOADED }),
  },
  {
    id: 'k3-conflicting-spread',
    breaks: 'replicas-converge',
    fault: 'The autoscaler adds a pod that no node can take without breaking one of two spread constraints.',
    mend: 'The constraint on zones is dropped. The other counts one revision at a time, so that a rollout keeps it too.',
    documents(size, mended) {
      const odd = size | 1;
      const replicas = 2 * odd - 1;
      return [
        steps(`do: load deploy/app ${replicas * 880}m`),
        deployment({
          replicas,
          spec: mended
            ? spread('DoNotSchedule, matchLabelKeys: [pod-template-hash]', HOSTNAME)
            : spread('DoNotSchedule', HOSTNAME, ZONE),
        }),
        autoscaler(replicas, replicas + 1, 91),
        nodes(odd, (number) => ({ label: `${ZONE}: zone-${2 * number <= odd + 1 ? 1 : 2}` })),
      ];
    },
  },
  {
    id: 'k4-overfilled-node',
    breaks: 'no-churn',
    fault: 'Three pods fit a node by their requests but not by their use, so each node in turn evicts one.',
    mend: 'The pods are small enough for any node to hold its share, and request what they use.',
    documents: (size, mended) => [
      deployment({
        replicas: 2 * size + 1,
        units: mended ? 8 : 21,
        says: [`kubeweave/usage: memory=${mended ? 800 : 2200}Mi`],
      }),
      nodes(size),
    ],
  },
  {
    id: 'k5-duplicates-loop',
    breaks: 'no-churn',
    fault: 'RemoveDuplicates counts nodes that have no room, so the pod that it evicts comes back.',
    mend: 'The small nodes have room for their share.',
    documents(size, mended) {
      const small = Math.ceil((3 * size) / 5);
      const triple = Math.ceil(size / 5);
      return [
        deployment({ replicas: small + 3 * triple + 4 * (size - small - triple) }),
        descheduler(DUPLICATES),
        nodes(size, (number) => ({ units: number <= small && !mended ? 12 : 64 })),
      ];
    },
  },
  {
    id: 'k6-rolling-maintenance',
    breaks: 'min-available',
    fault: 'Nodes are drained in turn and nothing rebalances, so a later drain takes two pods at once.',
    mend: 'A disruption budget makes each drain take one pod at a time.',
    documents(size, mended) {
      const names = Array.from({ length: size }, (_, index) => nodeName(index + 1, size));
      return [
        steps(...names.flatMap((name) => [`do: drain ${name}`, `do: uncordon ${name}`])),
        deployment({ replicas: size, minAvailable: size - 1, spec: spread('ScheduleAnyway', HOSTNAME) }),
        ...(mended ? [budget(size - 1)] : []),
        nodes(size),
      ];
    },
  },
  {
    id: 'k7-pinned-to-taint',
    breaks: 'no-churn',
    fault: 'nodeName pins the pods to a node whose NoExecute taint they do not tolerate.',
    mend: 'The scheduler places the pods, and keeps them off that node.',
    documents: (size, mended) => [
      deployment({ replicas: size, spec: mended ? [] : [`nodeName: ${nodeName(1, size)}`] }),
      nodes(size, (number) => (number === 1 ? { taint: '{key: key1, value: value1, effect: NoExecute}' } : {})),
    ],
  },
  {
    id: 'k8-soft-spread-loop',
    breaks: 'no-churn',
    fault: 'The descheduler enforces soft spread constraints that the scheduler trades against a node affinity.',
    mend: 'The descheduler enforces only DoNotSchedule constraints.',
    documents(size, mended) {
      const prefer = (weight: number, value: string): string =>
        `      - {weight: ${weight}, preference: {matchExpressions: [{key: lifecycle, operator: In, values: [${value}]}]}}`;
      const affinity = ['affinity:', '  nodeAffinity:', '    preferredDuringSchedulingIgnoredDuringExecution:'];
      const spec = [
        ...spread('ScheduleAnyway', HOSTNAME, 'lifecycle'),
        ...affinity,
        prefer(5, 'on-demand'),
        prefer(4, 'spot'),
      ];
      return [
        deployment({ replicas: 2 * size, spec }),
        descheduler(SPREAD, `{constraints: [DoNotSchedule${mended ? '' : ', ScheduleAnyway'}]}`),
        nodes(size, (number) => ({ label: `lifecycle: ${number <= Math.ceil(size / 5) ? 'on-demand' : 'spot'}` })),
      ];
    },
  },
];

/** The files of one case, by name. */
export function filesOf(kiviCase: KiviCase, size: number): Readonly<Record<string, string>> {
  const text = (comment: string, documents: readonly string[]): string =>
    `# ${comment}\n${documents.join('\n---\n')}\n`;
  return {
    'bad.yaml': text(kiviCase.fault, kiviCase.documents(size, false)),
    'good.yaml': text(kiviCase.mend, kiviCase.documents(size, true)),
    ...(kiviCase.later && { [LATER]: text('What the user applies later.', [kiviCase.later()]) }),
  };
}
