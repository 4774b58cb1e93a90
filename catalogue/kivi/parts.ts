// Pieces of YAML for Kivi's cases. Kivi counts in units, of which a node has 64; here one is 100m of CPU or 100Mi.

export const HOSTNAME = 'kubernetes.io/hostname';
export const ZONE = 'topology.kubernetes.io/zone';

const amounts = (units: number): string => `cpu: ${units * 100}m, memory: ${units * 100}Mi`;

const indented = (lines: readonly string[], depth: number): string =>
  lines.map((line) => `\n${' '.repeat(depth)}${line}`).join('');

interface NodeShape {
  readonly units?: number;
  readonly label?: string;
  readonly taint?: string;
}

/** Padded, so that the scheduler's first choice among equals is the lowest number, as Kivi's is. */
export const nodeName = (number: number, count: number): string =>
  `node-${String(number).padStart(String(count).length, '0')}`;

/** In one List. */
export function nodes(count: number, shapeOf: (number: number) => NodeShape = () => ({})): string {
  const items = Array.from({ length: count }, (_, index) => {
    const name = nodeName(index + 1, count);
    const { units = 64, label, taint } = shapeOf(index + 1);
    return [
      '- apiVersion: v1',
      '  kind: Node',
      `  metadata: {name: ${name}, labels: {${HOSTNAME}: ${name}${label ? `, ${label}` : ''}}}`,
      ...(taint ? [`  spec: {taints: [${taint}]}`] : []),
      `  status: {allocatable: {${amounts(units)}, pods: '110'}}`,
    ];
  });
  return `apiVersion: v1\nkind: List\nitems:${indented(items.flat(), 2)}`;
}

interface DeploymentShape {
  readonly replicas?: number;
  readonly units?: number;
  readonly minAvailable?: number;
  /** The pod's annotations, and more lines for its spec. */
  readonly says?: readonly string[];
  readonly spec?: readonly string[];
}

export function deployment({ replicas, units = 8, minAvailable, says = [], spec = [] }: DeploymentShape): string {
  const guard = minAvailable === undefined ? '' : `, annotations: {kubeweave/min-available: '${minAvailable}'}`;
  return `apiVersion: apps/v1
kind: Deployment
metadata: {name: app${guard}}
spec:${replicas === undefined ? '' : `\n  replicas: ${replicas}`}
  selector: {matchLabels: {name: app}}
  template:
    metadata:
      labels: {name: app}${says.length > 0 ? `\n      annotations:${indented(says, 8)}` : ''}
    spec:
      containers: [{name: main, image: 'app:1', resources: {requests: {${amounts(units)}}}}]${indented(spec, 6)}`;
}

export function spread(when: string, ...keys: string[]): string[] {
  const constraints = keys.flatMap((key) => [
    `  - {topologyKey: ${key}, maxSkew: 1, whenUnsatisfiable: ${when},`,
    '     labelSelector: {matchLabels: {name: app}}}',
  ]);
  return ['topologySpreadConstraints:', ...constraints];
}

export function autoscaler(min: number, max: number, percent: number, ...more: string[]): string {
  return `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: app}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: app}
  minReplicas: ${min}
  maxReplicas: ${max}
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: ${percent}}}}]${indented(more, 2)}`;
}

export function budget(minAvailable: number): string {
  return `apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: app}
spec: {minAvailable: ${minAvailable}, selector: {matchLabels: {name: app}}}`;
}

export function descheduler(plugin: string, args = '{}'): string {
  return `apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: main
    pluginConfig:
      - name: ${plugin}
        args: ${args}
    plugins: {balance: {enabled: [${plugin}]}}`;
}

export function steps(...entries: string[]): string {
  return `apiVersion: kubeweave/v1\nkind: Scenario\nspec:\n  steps:${indented(
    entries.map((entry) => `- ${entry}`),
    4,
  )}`;
}
