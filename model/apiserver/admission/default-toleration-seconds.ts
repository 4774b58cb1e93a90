// Lets a pod stay for a while on a node that is not ready or unreachable.
// Upstream: plugin/pkg/admission/defaulttolerationseconds/admission.go.
import { memoize } from '../../objects/memo.ts';
import type { Pod, PodSpec } from '../../objects/pod.ts';
import { countType, readSetting, type Setting, type Settings } from '../../objects/settings.ts';
import { TaintKey, type Toleration } from '../../objects/taints.ts';
import { withParts } from '../../objects/shapes.ts';
import type { AdmissionPlugin } from './plugin.ts';

function secondsSetting(state: string): Setting<number> {
  const summary = `How long a pod that does not say so itself tolerates the ${state} taint.`;
  return { name: `default-${state}-toleration-seconds`, summary, default: '300', type: countType };
}
const notReady = secondsSetting('not-ready');
const unreachable = secondsSetting('unreachable');

const tolerating = memoize((settings: Settings) => {
  const defaults: Toleration[] = [
    {
      key: TaintKey.notReady,
      operator: 'Exists',
      effect: 'NoExecute',
      tolerationSeconds: readSetting(settings, notReady),
    },
    {
      key: TaintKey.unreachable,
      operator: 'Exists',
      effect: 'NoExecute',
      tolerationSeconds: readSetting(settings, unreachable),
    },
  ];
  return memoize((spec: PodSpec): PodSpec => {
    const own = spec.tolerations;
    if (!own) return { ...spec, tolerations: defaults };
    const missing = defaults.filter(
      (wanted) => !own.some(({ key, effect }) => (!key || key === wanted.key) && (!effect || effect === 'NoExecute')),
    );
    return missing.length === 0 ? spec : { ...spec, tolerations: [...own, ...missing] };
  });
});

export const defaultTolerationSeconds: AdmissionPlugin = {
  name: 'DefaultTolerationSeconds',
  kinds: ['Pod'],
  settings: [notReady, unreachable],
  mutate(pod, previous, { config }) {
    if (pod.spec === previous?.spec) return pod;
    const spec = tolerating(config.settings)((pod as Pod).spec);
    return spec === pod.spec ? pod : withParts('Pod', pod, pod.metadata, spec, pod.status);
  },
};
