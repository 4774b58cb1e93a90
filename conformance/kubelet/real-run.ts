// One scenario on real kubelets: boots its nodes, does its lines in real time, and records what becomes of its pods.
import { setTimeout as sleep } from 'node:timers/promises';
import { getObject, listObjects } from '../../model/apiserver/store.ts';
import { openChoice } from '../../model/client/actions.ts';
import type { Fact } from '../../model/client/facts.ts';
import { applyObject } from '../../model/environment/operations/apply.ts';
import type { Operation } from '../../model/environment/operations/operation.ts';
import { perform } from '../../model/environment/operations/perform.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { completeNode } from '../../model/kubelet/registration.ts';
import { present } from '../../model/objects/assert.ts';
import { isKind, podTemplateOf } from '../../model/objects/kinds.ts';
import { type Condition, findCondition, keyOf, uidOf } from '../../model/objects/meta.ts';
import { isNodeReady, type Node, type Pressure, PRESSURE_CONDITIONS } from '../../model/objects/node.ts';
import { isTerminal, type Pod } from '../../model/objects/pod.ts';
import { SECOND } from '../../model/objects/time.ts';
import { kubeConfigOf } from '../client.ts';
import type { ControlPlane } from '../control-plane.ts';
import type { LiveCluster } from '../live-cluster.ts';
import { must, until } from '../patience.ts';
import { promptPods, SCENARIO_LABEL } from './isolate.ts';
import { PATIENCE, RealNode } from './real-node.ts';
import { type KubeletRecording, Recorder } from './recording.ts';

export type SharedCluster = Readonly<{ plane: ControlPlane; live: LiveCluster; binary: string }>;

/** In its first seconds a kubelet reports late, and its first look at pressure can fail. */
const WARM_UP = 12 * SECOND;
const QUIET = 6 * SECOND;
const LONGEST_SETTLE = 40 * SECOND;

export class RealRun {
  private readonly cluster: SharedCluster;
  private readonly scenario: Scenario;
  private readonly prefix: string;
  private readonly nodes = new Map<string, RealNode>();
  private readonly recorder: Recorder;
  /** Every pod that was seen, by UID: a kubelet may ask about one that has left the store. */
  private readonly pods = new Map<string, Pod>();
  private start = 0;
  private lastWrite = 0;

  /** All of the scenario's namespaces and nodes have names that begin with `prefix`. */
  constructor(cluster: SharedCluster, scenario: Scenario, prefix: string) {
    this.cluster = cluster;
    this.scenario = scenario;
    this.prefix = prefix;
    this.recorder = new Recorder(prefix);
  }

  see(fact: Fact): void {
    if (fact.type !== 'write' || !fact.change.key.startsWith(this.prefix) || this.start === 0) return;
    const { change } = fact;
    this.recorder.observe(change, Date.now() - this.start);
    if (change.kind !== 'Pod' || !change.next) return;
    this.pods.set(uidOf(change.next), change.next as Pod);
    this.lastWrite = Date.now();
  }

  async record(): Promise<KubeletRecording> {
    const { scenario } = this;
    const { world } = this.cluster.live;
    await Promise.all(scenario.objects.filter((object) => isKind(object, 'Node')).map((node) => this.boot(node)));
    await sleep(WARM_UP);
    this.start = Date.now();
    for (const workload of scenario.objects.filter(podTemplateOf)) applyObject(world, workload);
    const began: number[] = [];
    for (const [index, operation] of scenario.operations.entries()) {
      // As in a simulation, a line comes when the cluster has settled, unless a `wait` says when.
      if (operation.verb !== 'wait' && scenario.operations[index - 1]?.verb !== 'wait') await this.settle();
      if (operation.verb !== 'wait') await this.pass(() => this.haveStarted(), LONGEST_SETTLE);
      await this.perform(operation);
      began.push(Date.now() - this.start);
    }
    await this.settle();
    const recording = this.recorder.finish(scenario.kubernetes, began, Date.now() - this.start);
    await this.clear();
    return recording;
  }

  private async boot(input: Node): Promise<void> {
    const { plane, live, binary } = this.cluster;
    const { settings } = this.scenario;
    const node = completeNode(input, settings, Date.now());
    const { name, labels } = node.metadata;
    const findPod = async (uid: string): Promise<Pod> => {
      await until('a pod to be seen', PATIENCE, () => this.pods.has(uid));
      return present(this.pods.get(uid), 'a pod');
    };
    const kubeconfig = (await kubeConfigOf(plane.endpoint)).exportConfig();
    const real = new RealNode(node, { binary, kubeconfig, settings, findPod });
    this.nodes.set(name, real);
    await real.boot();
    await until(`${name} to be ready`, PATIENCE, () => {
      real.assertRunning();
      const stored = getObject(live.world.store, 'Node', name);
      return stored !== undefined && isNodeReady(stored) && !stored.spec?.taints?.length;
    });
    const metadata = { labels: { ...labels, [SCENARIO_LABEL]: `${this.prefix}0` } };
    const patch = { metadata, spec: { taints: node.spec?.taints, unschedulable: node.spec?.unschedulable } };
    await must(plane.client, { verb: 'patch', kind: 'Node', key: name, patchType: 'merge', patch });
  }

  /** Lets `kubectl drain` go on meanwhile. */
  private async pass(isOver: () => boolean, atMost = Infinity): Promise<void> {
    const end = Date.now() + atMost;
    await until('time to pass', { ...PATIENCE, timeout: Infinity }, () => {
      this.cluster.live.work();
      return isOver() || Date.now() >= end;
    });
  }

  private settle(): Promise<void> {
    const begun = Date.now();
    return this.pass(() => Date.now() >= Math.max(begun, this.lastWrite) + QUIET, LONGEST_SETTLE);
  }

  /** On a busy machine the input's pods can take longer to start than a scenario's first `wait` allows for. */
  private haveStarted(): boolean {
    const { store } = this.cluster.live.world;
    return promptPods(this.scenario).every((pod) => getObject(store, 'Pod', keyOf(pod))?.status?.phase !== 'Pending');
  }

  /** A kubelet takes from 3 s to over 20 s to notice pressure. The line counts from its first reaction. */
  private async press(name: string, node: RealNode, pressure: Pressure | 'off'): Promise<void> {
    const { store } = this.cluster.live.world;
    const ended = (): number => listObjects(store, 'Pod', { node: name }).filter(isTerminal).length;
    const before = ended();
    await node.setPressure(pressure);
    if (pressure === 'off' || !node.hasKubelet) return;
    const condition = (): Condition | undefined =>
      findCondition(getObject(store, 'Node', name)?.status?.conditions, PRESSURE_CONDITIONS[pressure]);
    await this.pass(() => ended() > before || condition()?.status === 'True', 2 * LONGEST_SETTLE);
  }

  private async perform(operation: Operation): Promise<void> {
    const begun = Date.now();
    if (operation.verb === 'wait') return this.pass(() => Date.now() >= begun + operation.duration);
    if (operation.verb === 'settle') return this.settle();
    if (!('node' in operation)) return perform(this.cluster.live.world, operation, openChoice());
    const node = present(this.nodes.get(operation.node), 'a node');
    if (operation.verb === 'pressure') return this.press(operation.node, node, operation.pressure);
    if (operation.verb === 'poweroff') return node.powerOff();
    if (operation.verb === 'kubelet' && operation.command !== 'start') await node.stopKubelet();
    if (operation.verb !== 'kubelet' || operation.command !== 'stop') await node.startKubelet();
  }

  /** A loop would go on beside the next scenarios, and so would the Lease controller's work on dead nodes. */
  private async clear(): Promise<void> {
    const { plane, live } = this.cluster;
    await Promise.all([...this.nodes.values()].map((node) => node.close()));
    for (const kind of ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob', 'Job', 'ReplicaSet', 'Node']) {
      for (const { metadata } of listObjects(live.world.store, kind)) {
        const key = metadata.namespace ? `${metadata.namespace}/${metadata.name}` : metadata.name;
        if (key.startsWith(this.prefix)) await plane.client.send({ verb: 'delete', kind, key });
      }
    }
  }
}
