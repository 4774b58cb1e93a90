// A container runtime that runs nothing. Its containers do what their pod's `kubeweave/` annotations say. Those are the
// inputs of a comparison: what a kubelet makes of them is the evidence.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { present } from '../../model/objects/assert.ts';
import { type Behaviour, behavioursOf, ExitCode } from '../../model/objects/behaviour.ts';
import type { Labels } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { SECOND } from '../../model/objects/time.ts';
import { statedUsage, usageOf } from '../../model/objects/usage.ts';
import type { CriService } from './cri.ts';

const SandboxState = { ready: 0, stopped: 1 };
const ContainerState = { created: 0, running: 1, exited: 2 };
const CGROUPFS = 1;
const STORAGE = 'ephemeral-storage';
/** What goes to an emptyDir is really written, into memory. */
const LARGEST_FILE = 64 * 2 ** 20;

type Id = Readonly<{ id: string }>;
type Described<Metadata> = Readonly<{ metadata: Metadata; labels: Labels; annotations: Labels }>;
type SandboxConfig = Described<Readonly<{ uid: string }>> &
  Readonly<{ linux?: { securityContext?: { namespaceOptions?: Uint8Array } } }>;
type ContainerConfig = Described<Readonly<{ name: string }>> &
  Readonly<{ image: { image: string }; mounts: readonly { hostPath: string }[] }>;
type Filter = Readonly<{ filter?: { id?: string; state?: { state?: number }; sandboxId?: string; labels: Labels } }>;

interface Sandbox extends Id, SandboxConfig {
  readonly pod: Pod;
  readonly createdAt: string;
  state: number;
}

interface Container extends Id, ContainerConfig {
  readonly sandboxId: string;
  readonly pod: Pod;
  readonly behaviour: Behaviour;
  readonly createdAt: string;
  readonly imageRef: string;
  /** Aborted when it exits. */
  readonly life: AbortController;
  state: number;
  started?: number;
  startedAt?: string;
  finishedAt?: string;
  exitCode?: number;
  reason?: string;
}

const nanoseconds = (): string => `${Date.now()}000000`;

function select<T extends Sandbox | Container>(all: Map<string, T>, { filter }: Filter): { items: T[] } {
  const { id, state, sandboxId, labels = {} } = filter ?? {};
  const matches = (each: T): boolean =>
    (!id || each.id === id) &&
    (!state || each.state === (state.state ?? 0)) &&
    (!sandboxId || (each as Container).sandboxId === sandboxId) &&
    Object.entries(labels).every(([key, value]) => each.labels[key] === value);
  return { items: [...all.values()].filter(matches) };
}

function exit(container: Container, exitCode: number, reason = exitCode === 0 ? 'Completed' : 'Error'): void {
  if (container.state !== ContainerState.running) return;
  Object.assign(container, { state: ContainerState.exited, finishedAt: nanoseconds(), exitCode, reason });
  container.life.abort();
}

/** Ends early if the container exits. */
function live(container: Container, duration: number): Promise<unknown> {
  return sleep(Math.min(duration, 2 ** 31 - 1), undefined, { signal: container.life.signal }).catch(() => undefined);
}

const emptyDirOf = ({ mounts }: Container): string | undefined =>
  mounts.find(({ hostPath }) => hostPath.includes('kubernetes.io~empty-dir'))?.hostPath;

export class FakeRuntime {
  private readonly sandboxes = new Map<string, Sandbox>();
  private readonly containers = new Map<string, Container>();
  private readonly disk: string;
  private readonly findPod: (uid: string) => Promise<Pod>;
  private made = 0;

  constructor(disk: string, findPod: (uid: string) => Promise<Pod>) {
    this.disk = disk;
    this.findPod = findPod;
  }

  /** As a reboot leaves it. */
  loseAll(): void {
    for (const container of this.containers.values()) exit(container, ExitCode.lost, 'Unknown');
    for (const sandbox of this.sandboxes.values()) sandbox.state = SandboxState.stopped;
  }

  readonly service: CriService = {
    Version: () => ({ version: '0.1.0', runtimeName: 'fake', runtimeVersion: '1.0.0', runtimeApiVersion: 'v1' }),
    Status: () => ({
      status: { conditions: ['RuntimeReady', 'NetworkReady'].map((type) => ({ type, status: true })) },
    }),
    RuntimeConfig: () => ({ linux: { cgroupDriver: CGROUPFS } }),

    RunPodSandbox: async ({ config }: { config: SandboxConfig }) => {
      const pod = await this.findPod(config.metadata.uid);
      const id = String(++this.made);
      this.sandboxes.set(id, { ...config, id, pod, createdAt: nanoseconds(), state: SandboxState.ready });
      return { id };
    },
    StopPodSandbox: ({ id }: Id) => {
      for (const container of this.containers.values())
        if (container.sandboxId === id) exit(container, ExitCode.killed);
      Object.assign(this.sandboxes.get(id) ?? {}, { state: SandboxState.stopped });
    },
    RemovePodSandbox: ({ id }: Id) => {
      for (const container of this.containers.values())
        if (container.sandboxId === id) this.containers.delete(container.id);
      this.sandboxes.delete(id);
    },
    PodSandboxStatus: ({ id }: Id) => {
      const sandbox = present(this.sandboxes.get(id), 'a sandbox');
      const linux = { namespaces: { options: sandbox.linux?.securityContext?.namespaceOptions } };
      return { status: { ...sandbox, linux, network: { ip: `10.244.${Number(id) >> 8}.${Number(id) & 255}` } } };
    },
    ListPodSandbox: (request: Filter) => select(this.sandboxes, request),
    ListPodSandboxStats: () => ({ items: [...this.sandboxes.values()].flatMap((sandbox) => this.statsOf(sandbox)) }),

    CreateContainer: async ({ sandboxId, config }: { sandboxId: string; config: ContainerConfig }) => {
      const pod = await this.findPod(present(this.sandboxes.get(sandboxId), 'a sandbox').metadata.uid);
      const behaviour = present(
        behavioursOf(pod).find(({ spec }) => spec.name === config.metadata.name),
        'a container of the pod',
      );
      const id = String(++this.made);
      const made = { id, sandboxId, pod, behaviour, createdAt: nanoseconds(), imageRef: config.image.image };
      this.containers.set(id, { ...config, ...made, life: new AbortController(), state: ContainerState.created });
      return { id };
    },
    StartContainer: ({ id }: Id) => this.start(this.container(id)),
    StopContainer: async ({ id, timeout = 0 }: Id & { timeout?: number }) => {
      const container = this.container(id);
      const { stop = 0, stopCode = ExitCode.terminated } = container.behaviour;
      await live(container, Math.min(stop, timeout * SECOND));
      exit(container, stop > timeout * SECOND ? ExitCode.killed : stopCode);
    },
    RemoveContainer: ({ id }: Id) => void this.containers.delete(id),
    ListContainers: (request: Filter) => select(this.containers, request),
    ContainerStatus: ({ id }: Id) => ({ status: this.container(id) }),
    ReopenContainerLog: () => {},
    ExecSync: async ({ id, command: [program, seconds] }: Id & { command: readonly string[] }) => {
      const container = this.container(id);
      const { startup = 0, becomesReady } = container.behaviour;
      if (program === 'sleep') await live(container, Number(seconds) * SECOND);
      const isUp = Date.now() >= (container.started ?? Infinity) + startup;
      return { exitCode: program === 'sleep' || (isUp && (becomesReady || program !== 'readinessProbe')) ? 0 : 1 };
    },

    ImageStatus: ({ image: { image } }: Pick<ContainerConfig, 'image'>) =>
      this.cannotPull(image) ? {} : { image: { id: image, size: 1, uid: { value: 1000 } } },
    PullImage: ({ image: { image } }: Pick<ContainerConfig, 'image'>) => {
      if (this.cannotPull(image)) throw new Error('no such image');
      return { id: image };
    },
    ListImages: () => {},
    ImageFsInfo: () => ({ images: [this.filesystem(1)], containers: [this.filesystem(1)] }),
  };

  private container(id: string): Container {
    return present(this.containers.get(id), 'a container');
  }

  private cannotPull(image: string): boolean {
    return [...this.sandboxes.values()].some(({ pod }) =>
      behavioursOf(pod).some(({ spec, pullFails }) => pullFails && spec.image === image),
    );
  }

  private start(container: Container): void {
    const { duration, exitCode, outOfMemory } = container.behaviour;
    Object.assign(container, { state: ContainerState.running, started: Date.now(), startedAt: nanoseconds() });
    const emptyDir = emptyDirOf(container);
    const written = Math.min(statedUsage(container.pod, STORAGE) ?? 0, LARGEST_FILE);
    if (emptyDir && written > 0) writeFileSync(join(emptyDir, 'data'), Buffer.alloc(written, 1));
    if (duration < Infinity)
      void live(container, duration).then(() => exit(container, exitCode, outOfMemory && 'OOMKilled'));
  }

  private filesystem(used: number): object {
    return { timestamp: nanoseconds(), fsId: { id: this.disk }, usedBytes: { value: used }, inodesUsed: { value: 1 } };
  }

  /** All that a pod uses is put down to its first container that runs. */
  private statsOf(sandbox: Sandbox): object[] {
    const running = select(this.containers, {
      filter: { sandboxId: sandbox.id, state: { state: 1 }, labels: {} },
    }).items;
    if (running.length === 0) return [];
    const usage = (value: number): object => ({ timestamp: nanoseconds(), used: { value } });
    const { pod } = sandbox;
    const layer = running.some(emptyDirOf) ? 0 : usageOf(pod, STORAGE);
    const containers = running.map((container, index) => ({
      attributes: container,
      cpu: usage(1),
      memory: usage(index === 0 ? usageOf(pod, 'memory') : 0),
      layer: this.filesystem(index === 0 ? layer : 0),
    }));
    const linux = { cpu: usage(1), memory: usage(usageOf(pod, 'memory')), process: usage(1), containers };
    return [{ attributes: sandbox, linux }];
  }
}
