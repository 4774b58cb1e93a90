// Builders for tests of the autoscaler.
export const utilization = (averageUtilization, name = 'cpu') => ({
  type: 'Resource',
  resource: { name, target: { type: 'Utilization', averageUtilization } },
});

/** Scales the Deployment of the same name, at 50% of its CPU request. */
export function autoscaler(name, spec: any = {}) {
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name };
  return {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { name, namespace: 'default' },
    spec: { scaleTargetRef, maxReplicas: 10, metrics: [utilization(50)], ...spec },
  };
}

export const load = (name, millicores): any => ({
  line: `load deploy/${name} ${millicores}m`,
  verb: 'load',
  targets: [{ kind: 'Deployment', namespace: 'default', name }],
  millicores,
});
