// The autoscaler's flags.
import { booleanType, durationType, readSetting, type Setting, type Settings } from '../../objects/settings.ts';
import { parseDuration } from '../../objects/time.ts';

const duration = (name: string, value: string, summary: string): Setting<number> => ({
  name: `horizontal-pod-autoscaler-${name}`,
  summary,
  default: value,
  type: durationType,
});

const period: Setting<number> = {
  ...duration('sync-period', '15s', 'How often an autoscaler looks at its pods.'),
  type: { expected: 'a duration above zero, such as 15s', parse: (text) => parseDuration(text) || undefined },
};
const downscaleWindow = duration(
  'downscale-stabilization',
  '5m',
  'How long a higher recommendation delays a scale-down.',
);
const cpuInitialization = duration(
  'cpu-initialization-period',
  '5m',
  "For how long after a pod's start only CPU samples from after it became ready count.",
);
const readinessDelay = duration(
  'initial-readiness-delay',
  '30s',
  'A pod that has been unready since this soon after its start counts as never ready.',
);
const tolerance: Setting<number> = {
  name: 'horizontal-pod-autoscaler-tolerance',
  summary: 'How far usage may be from its target, as a ratio, before an autoscaler acts.',
  default: '0.1',
  type: { expected: 'a number such as 0.1', parse: (text) => (/^\d*\.?\d+$/.test(text) ? Number(text) : undefined) },
};
/** No flag of a real component. */
export const metricsServerSetting: Setting<boolean> = {
  name: 'metrics-server',
  summary: 'Whether the cluster serves the metrics APIs. Without them an autoscaler only enforces its range.',
  default: 'true',
  type: booleanType,
};

export const autoscalerSettings: readonly Setting<unknown>[] = [
  period,
  downscaleWindow,
  tolerance,
  cpuInitialization,
  readinessDelay,
];

export interface Tuning {
  readonly period: number;
  readonly downscaleWindow: number;
  readonly tolerance: number;
  readonly cpuInitialization: number;
  readonly readinessDelay: number;
  readonly hasMetrics: boolean;
}

export function tuningOf(settings: Settings): Tuning {
  return {
    period: readSetting(settings, period),
    downscaleWindow: readSetting(settings, downscaleWindow),
    tolerance: readSetting(settings, tolerance),
    cpuInitialization: readSetting(settings, cpuInitialization),
    readinessDelay: readSetting(settings, readinessDelay),
    hasMetrics: readSetting(settings, metricsServerSetting),
  };
}
