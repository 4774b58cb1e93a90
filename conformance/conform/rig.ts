// A real control plane, set up as a scenario says, that runs one scenario after another.
import { InputError } from '../../manifests/input-error.ts';
import { compactionSetting } from '../../model/apiserver/compaction.ts';
import { apiServerSettings } from '../../model/apiserver/server.ts';
import { controllers } from '../../model/controllers/index.ts';
import { controllersSetting } from '../../model/controllers/manager.ts';
import { electionSettings } from '../../model/environment/election/settings.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { type ApiObject, findCondition, keyOf } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import type { Setting } from '../../model/objects/settings.ts';
import { schedulerSettings } from '../../model/scheduler/scheduler.ts';
import { type BlockingClient, connectBlocking } from '../blocking-client.ts';
import { type ControlPlane, type ControlPlaneOptions, startControlPlane, UNLIMITED } from '../control-plane.ts';
import { PROBE_NAMESPACE } from '../live-cluster.ts';
import { must, until } from '../patience.ts';

export type RigOptions = Pick<Scenario, 'kubernetes' | 'settings'> & Pick<ControlPlaneOptions, 'bin' | 'serverFor'>;

const PATIENCE = { timeout: 120_000, poll: 50 };
/** Owners before what they would make again. */
const CLEARED = [
  ...['ResourceQuota', 'LimitRange'],
  ...['CronJob', 'Deployment', 'StatefulSet', 'DaemonSet', 'Job', 'ReplicationController', 'ReplicaSet'],
  ...['ControllerRevision', 'PodDisruptionBudget', 'Pod', 'PersistentVolumeClaim', 'PriorityClass', 'Service', 'Node'],
  ...['PersistentVolume', 'VolumeAttachment', 'StorageClass', 'CSIDriver', 'CSINode'],
];
const BUILT_IN = /^(system-(node|cluster)-critical|default\/kubernetes)$/;

function flagsOf({ settings, serverFor }: RigOptions): ControlPlaneOptions['flags'] {
  // A proxy must be able to read the requests.
  const client = [...UNLIMITED, ...(serverFor ? ['--kube-api-content-type=application/json'] : [])];
  const given = (known: readonly Setting<unknown>[]): string[] =>
    [...new Set(known.map(({ name }) => name))].flatMap((name) =>
      name in settings ? `--${name}=${settings[name]}` : [],
    );
  const managers = [controllersSetting, ...controllers.flatMap((definition) => definition.settings ?? [])];
  return {
    'kube-apiserver': given([...apiServerSettings, compactionSetting]),
    'kube-scheduler': [...client, ...given([...schedulerSettings, ...electionSettings])],
    'kube-controller-manager': [...client, ...given([...managers, ...electionSettings])],
  };
}

export class Rig {
  readonly plane: ControlPlane;
  readonly blocking: BlockingClient;
  private readonly hasAllControllers: boolean;
  private probes = 0;

  private constructor(plane: ControlPlane, { settings }: RigOptions) {
    this.plane = plane;
    this.blocking = connectBlocking(plane);
    this.hasAllControllers = !(controllersSetting.name in settings);
  }

  /** Stops it whatever happens. */
  static async with<T>(options: RigOptions, use: (rig: Rig) => Promise<T>): Promise<T> {
    const { kubernetes, bin, serverFor } = options;
    const plane = await startControlPlane({ kubernetes, bin, serverFor, flags: flagsOf(options) }).catch(
      (error: Error) => {
        const flag = /unknown flag: --(\S+)/.exec(error.message)?.[1];
        throw flag ? new InputError(`Kubernetes ${kubernetes} has no flag ${flag}`, { file: '--set' }) : error;
      },
    );
    const rig = new Rig(plane, options);
    try {
      const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: PROBE_NAMESPACE } };
      await must(rig.plane.client, { verb: 'create', kind: 'Namespace', object: namespace });
      await rig.probe();
      return await use(rig);
    } finally {
      await rig.blocking.close();
      await plane.stop();
    }
  }

  /**
   * Returns once the controller manager, its garbage collector and the scheduler have each done a piece of work that
   * came after all earlier writes. Without it, a component that got no CPU would look at rest.
   */
  async probe(): Promise<void> {
    const labels = { probe: `probe-${++this.probes}` };
    const metadata = { name: labels.probe, namespace: PROBE_NAMESPACE, labels };
    const spec = { containers: [{ name: 'main', image: 'none' }], nodeSelector: { 'kubeweave/no-node': 'has-this' } };
    const set = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } };
    const object = this.hasAllControllers
      ? { apiVersion: 'apps/v1', kind: 'ReplicaSet', metadata, spec: set }
      : { apiVersion: 'v1', kind: 'Pod', metadata, spec };
    const filter = { namespace: PROBE_NAMESPACE, labelSelector: { matchLabels: labels } };
    const pods = async (): Promise<Pod[]> => (await this.plane.client.list('Pod', filter)).items;
    await must(this.plane.client, { verb: 'create', kind: object.kind, object });
    await until('the controller manager and the scheduler to respond', PATIENCE, async () =>
      (await pods()).some(({ status }) => findCondition(status?.conditions, 'PodScheduled')),
    );
    await must(this.plane.client, { verb: 'delete', kind: object.kind, key: keyOf(object) });
    await until('the garbage collector to respond', PATIENCE, async () => (await pods()).length === 0);
  }

  /** Removes the workloads and nodes of a scenario. `kinds` are those that it used. */
  async clear(kinds: readonly string[]): Promise<void> {
    const { client } = this.plane;
    const options = { gracePeriodSeconds: 0, propagationPolicy: 'Background' } as const;
    const remove = async (kind: string, object: ApiObject): Promise<void> => {
      const key = keyOf(object);
      if (object.metadata.finalizers?.length)
        await client.send({ verb: 'patch', kind, key, patchType: 'merge', patch: { metadata: { finalizers: null } } });
      await client.send({ verb: 'delete', kind, key, options });
    };
    await until('the cluster to be empty', PATIENCE, async () => {
      let found = 0;
      for (const kind of CLEARED.filter((each) => kinds.includes(each))) {
        const items = (await client.list(kind)).items.filter((object) => !BUILT_IN.test(keyOf(object)));
        found += items.length;
        await Promise.all(items.map((object) => remove(kind, object)));
      }
      return found === 0;
    });
  }
}
