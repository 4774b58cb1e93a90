// What the model leaves out of the add-ons' custom resources, by kind.
import { gap, type Gap } from '../kinds/kind.ts';
import { ARGO_ROLLOUT, NODE_POOL, SCALED_OBJECT } from '../objects/addons.ts';

export const addonGaps: ReadonlyMap<string, readonly Gap[]> = new Map([
  [
    SCALED_OBJECT,
    [
      gap('spec triggers * type', true, (type) => type !== 'cpu' && type !== 'memory'),
      gap('spec idleReplicaCount|fallback', true),
    ],
  ],
  [
    ARGO_ROLLOUT,
    [
      gap('spec restartAt', true),
      gap('spec strategy canary analysis|pingPong|antiAffinity|canaryMetadata|stableMetadata', true),
      gap('spec strategy canary dynamicStableScale', true, (isOn) => isOn === true),
      gap('spec strategy canary steps * analysis|experiment|plugin', true),
      gap('spec strategy canary trafficRouting', false),
      gap('spec strategy blueGreen prePromotionAnalysis|postPromotionAnalysis|antiAffinity', true),
      gap('spec strategy blueGreen activeMetadata|previewMetadata', true),
    ],
  ],
  [NODE_POOL, [gap('spec template spec startupTaints', true), gap('spec template spec expireAfter', false)]],
]);
