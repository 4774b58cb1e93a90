// What the user does to a generated cluster. Whatever is broken on purpose is put right by the same change.
import type { ChangePlan } from './plan.ts';
import { type SoundCluster, isScalable, rolls, type Workload } from './sound.ts';
import { nodeName } from './infrastructure.ts';
import { companionsOf, type Manifest, workloadManifest } from './workloads.ts';

/** As a Scenario document has them. */
export type ScenarioStep = Readonly<{ do: string }> | Readonly<{ then: readonly Manifest[] }>;

const CASCADES = ['background', 'foreground'];

function nodeCommands({ what, amount }: ChangePlan, node: string): string[] | undefined {
  const wait = `wait ${['1s', '20s', '50s', '2m', '7m'][amount]}`;
  switch (what) {
    case 'drain':
      return [`drain ${node} --ignore-daemonsets --delete-emptydir-data --force`, `uncordon ${node}`];
    case 'cordon':
      return [`cordon ${node}`, `uncordon ${node}`];
    case 'taint':
      return [`taint nodes ${node} repair=yes:NoExecute`, wait, `taint nodes ${node} repair-`];
    case 'power-cut':
      return [`poweroff ${node}`, wait, `poweron ${node}`];
    case 'pressure':
      return [`pressure ${node} ${amount % 2 === 0 ? 'disk' : 'memory'}`, 'wait 15s', `pressure ${node} off`];
    case 'wait':
      return [wait];
    default:
      return undefined;
  }
}

/** `version` is new with each change. */
function workloadCommands({ what, amount }: ChangePlan, workload: Workload, version: number): string[] {
  const { kind, name, namespace, fewest, most } = workload;
  const target = `${kind.toLowerCase()}/${name} -n ${namespace}`;
  const image = `set image ${target} main=${name}:${version}`;
  const suspend = (on: boolean): string => `patch ${target} -p '{"spec":{"suspend":${on}}}'`;
  switch (what) {
    case 'image':
      return kind === 'Job' ? [] : [image];
    case 'restart':
      if (kind === 'CronJob') return [`create job ${name}-${version} --from=cronjob/${name} -n ${namespace}`];
      return rolls(workload) ? [`rollout restart ${target}`] : [];
    case 'undo':
      return rolls(workload) ? [image, 'settle', `rollout undo ${target}`] : [];
    case 'pause':
      if (kind === 'Job' || kind === 'CronJob') return [suspend(true), suspend(false)];
      return kind === 'Deployment' ? [`rollout pause ${target}`, image, `rollout resume ${target}`] : [];
    case 'scale':
      if (workload.isAutoscaled) return [`load ${target} ${amount * workload.millicores}m`];
      return isScalable(workload) ? [`scale ${target} --replicas=${Math.min(fewest + amount, most)}`] : [];
    case 'delete-pod':
      return [`delete pods -l app=${name} -n ${namespace}`];
    case 'delete': {
      const companions = companionsOf(workload).map(
        (each) => `delete ${each.kind.toLowerCase()}/${name} -n ${namespace}`,
      );
      return [...companions, `delete ${target} --cascade=${CASCADES[amount % CASCADES.length]}`];
    }
    default:
      return [];
  }
}

export function stepsOf(cluster: SoundCluster): ScenarioStep[] {
  let left = cluster.workloads;
  const stepsFor = (change: ChangePlan, version: number): ScenarioStep[] => {
    const onNode = nodeCommands(change, nodeName(change.target % cluster.nodeCount));
    if (onNode) return onNode.map((command) => ({ do: command }));
    const workload = left[change.target % left.length];
    if (!workload) return [];
    if (change.what === 'delete') left = left.filter((each) => each !== workload);
    if (change.what === 'apply') return rolls(workload) ? [{ then: [workloadManifest(workload, version)] }] : [];
    return workloadCommands(change, workload, version).map((command) => ({ do: command }));
  };
  return cluster.changes.flatMap((change, index) => {
    const steps = stepsFor(change, index + 2);
    return change.settlesFirst && steps.length > 0 ? [{ do: 'settle' }, ...steps] : steps;
  });
}
