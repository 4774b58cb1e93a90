// Upstream: pkg/apis/autoscaling/v2/defaults.go.
import { fill, isEmpty, isRecord, type Json, withFields, within } from '../edit.ts';

const CPU = [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } }];
const ALL_AT_ONCE = { type: 'Percent', value: 100, periodSeconds: 15 };
const SCALE_UP = {
  stabilizationWindowSeconds: 0,
  selectPolicy: 'Max',
  policies: [{ type: 'Pods', value: 4, periodSeconds: 15 }, ALL_AT_ONCE],
};
// Its window is left to the controller's flag.
const SCALE_DOWN = { selectPolicy: 'Max', policies: [ALL_AT_ONCE] };

function behaviorDefaults(behavior: Json): Json {
  const rules = (given: unknown, defaults: Json): unknown =>
    isRecord(given) ? fill(given, defaults) : (given ?? defaults);
  return withFields(behavior, {
    scaleUp: rules(behavior.scaleUp, SCALE_UP),
    scaleDown: rules(behavior.scaleDown, SCALE_DOWN),
  });
}

export function autoscalerSpec(spec: Json): Json {
  const measured = isEmpty(spec.metrics) ? { ...spec, metrics: CPU } : spec;
  return within(fill(measured, { minReplicas: 1 }), 'behavior', behaviorDefaults);
}
