// A real kubelet on a make-believe machine: plain files stand for /sys and /proc, and a tmpfs for its disk.
// Only driver.ts uses this, inside the namespaces of containment.ts.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { kubeletConfig, type KubeletConfig } from '../../model/kubelet/settings.ts';
import { kubeletPolicies } from '../../model/kubelet/policies.ts';
import { thresholdAmount } from '../../model/kubelet/thresholds.ts';
import type { Node, Pressure } from '../../model/objects/node.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { allocatableOf } from '../../model/objects/resources.ts';
import type { Settings } from '../../model/objects/settings.ts';
import { until } from '../patience.ts';
import { NODE_IP, SYSTEM_PATH } from './containment.ts';
import { serveCri } from './cri.ts';
import { FakeRuntime } from './fake-runtime.ts';

export const PATIENCE = { timeout: 300_000, poll: 100 };
const MIB = 2 ** 20;
const FULL_DISK = 16 * MIB;

/** With `protectKernelDefaults` a kubelet checks these, and never writes them. */
const KERNEL = {
  'vm/overcommit_memory': 1,
  'vm/panic_on_oom': 0,
  'kernel/panic': 10,
  'kernel/panic_on_oops': 1,
  'kernel/keys/root_maxkeys': 1_000_000,
  'kernel/keys/root_maxbytes': 25_000_000,
  'kernel/pid_max': 10_000,
  'kernel/threads-max': 10_000,
  'kernel/osrelease': '6.1.0',
};

/** In a mount namespace of its own. Takes the machine's folder, and then the command. */
const ENTER = `set -e; cd "$1"; shift
mount -t tmpfs tmpfs /var/lib; mount -t tmpfs tmpfs /var/log
mount --bind -o ro sys /sys; mount -t cgroup2 -o ro none /sys/fs/cgroup
mount --bind -o ro kernel /proc/sys; mount --bind meminfo /proc/meminfo; mount --bind loadavg /proc/loadavg
exec "$@"`;

const mount = (...words: string[]): Promise<unknown> => promisify(execFile)('mount', words);

export interface NodeSetup {
  readonly binary: string;
  readonly kubeconfig: string;
  readonly settings: Settings;
  readonly findPod: (uid: string) => Promise<Pod>;
}

export class RealNode {
  private readonly node: Node;
  private readonly setup: NodeSetup;
  private readonly config: KubeletConfig;
  private readonly folder: string;
  private readonly disk: string;
  private readonly runtime: FakeRuntime;
  private stopRuntime: (() => void) | undefined;
  private process: ChildProcess | undefined;

  /** `node` has its status filled in. */
  constructor(node: Node, setup: NodeSetup) {
    this.node = node;
    this.setup = setup;
    this.config = kubeletConfig({ ...kubeletPolicies, safeSysctls: [] }, setup.settings, []);
    this.folder = join('/run', node.metadata.name);
    this.disk = join(this.folder, 'disk');
    this.runtime = new FakeRuntime(this.disk, setup.findPod);
  }

  get hasKubelet(): boolean {
    return this.process !== undefined;
  }

  /** Makes the machine, and starts its kubelet. */
  async boot(): Promise<void> {
    const cpus = Math.ceil((allocatableOf(this.node).cpu ?? 1) / 1000);
    for (const folder of ['disk', 'sys/block', 'sys/class/net', 'sys/fs/cgroup'])
      mkdirSync(join(this.folder, folder), { recursive: true });
    this.write('sys/devices/system/cpu/online', `0-${cpus - 1}`);
    for (let cpu = 0; cpu < cpus; cpu++) {
      this.write(`sys/devices/system/cpu/cpu${cpu}/topology/core_id`, cpu);
      this.write(`sys/devices/system/cpu/cpu${cpu}/topology/physical_package_id`, 0);
    }
    for (const [name, value] of Object.entries(KERNEL)) this.write(`kernel/${name}`, value);
    this.write('kernel/kernel/random/boot_id', randomUUID());
    this.write('kubeconfig', this.setup.kubeconfig);
    this.write('config.json', JSON.stringify(this.configuration(cpus)));
    // Shared, so that the volumes which a kubelet mounts outlive it.
    await mount('-t', 'tmpfs', '--make-shared', 'tmpfs', this.disk);
    await this.setPressure('off');
    this.stopRuntime = await serveCri(join(this.folder, 'cri.sock'), this.runtime.service);
    await this.startKubelet();
  }

  /** Returns once the kubelet has registered its node. */
  async startKubelet(): Promise<void> {
    if (this.process) return;
    const flags = {
      config: 'config.json',
      kubeconfig: 'kubeconfig',
      'root-dir': this.disk,
      'cert-dir': 'certificates',
      'hostname-override': this.node.metadata.name,
      'node-ip': NODE_IP,
    };
    const command = [this.setup.binary, ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)];
    const log = openSync(join(this.folder, 'log'), 'w');
    this.process = spawn(
      'unshare',
      ['--mount', '--propagation=unchanged', 'sh', '-c', ENTER, 'enter', this.folder, ...command],
      {
        env: { PATH: SYSTEM_PATH },
        detached: true,
        stdio: ['ignore', log, log],
      },
    );
    closeSync(log);
    await until('a kubelet to start', PATIENCE, () => {
      this.assertRunning();
      return this.log().includes('Successfully registered node');
    });
  }

  async stopKubelet(): Promise<void> {
    const running = this.process;
    this.assertRunning();
    this.process = undefined;
    if (running?.kill('SIGKILL')) await once(running, 'exit');
  }

  assertRunning(): void {
    if (!this.process || (this.process.exitCode ?? this.process.signalCode) === null) return;
    const lines = this.log().trimEnd().split('\n');
    const from = lines.findIndex((line) => line.includes('panic'));
    const shown = from < 0 ? lines.slice(-6) : lines.slice(from, from + 12);
    throw new Error(`the kubelet of ${this.node.metadata.name} ended unexpectedly:\n${shown.join('\n')}`);
  }

  async powerOff(): Promise<void> {
    await this.stopKubelet();
    this.runtime.loseAll();
    this.write('kernel/kernel/random/boot_id', randomUUID());
  }

  /** The kubelet keeps the capacities that it found at its start. */
  async setPressure(pressure: Pressure | 'off'): Promise<void> {
    const { memory = 0, 'ephemeral-storage': storage = 0 } = allocatableOf(this.node);
    const threshold = thresholdAmount(this.config.eviction.hard['memory.available'], memory);
    const filler = join(this.disk, 'filler');
    if (pressure === 'memory' || pressure === 'off') {
      const total = Math.floor((pressure === 'off' ? memory + threshold : threshold / 2) / 1024);
      this.write('meminfo', `MemTotal: ${total} kB\nMemFree: ${total} kB\nSwapTotal: 0 kB\nSwapFree: 0 kB`);
    }
    if (pressure === 'pid' || pressure === 'off') this.write('loadavg', `0 0 0 1/${pressure === 'off' ? 100 : 9900} 1`);
    if (pressure === 'off') {
      rmSync(filler, { force: true });
      await mount('-o', `remount,size=${Math.max(FULL_DISK, Math.ceil(storage / 0.9))}`, 'tmpfs', this.disk);
    } else if (pressure === 'disk') {
      const { blocks, bfree, bsize } = statfsSync(this.disk);
      await mount('-o', `remount,size=${(blocks - bfree) * bsize + FULL_DISK}`, 'tmpfs', this.disk);
      writeFileSync(filler, Buffer.alloc(FULL_DISK - 1.4 * MIB));
    }
  }

  async close(): Promise<void> {
    await this.powerOff();
    this.stopRuntime?.();
    await promisify(execFile)('umount', ['--lazy', this.disk]);
    rmSync(this.folder, { recursive: true, force: true });
  }

  private log(): string {
    return readFileSync(join(this.folder, 'log'), 'utf8');
  }

  /** In place, since a kubelet's mount holds on to the file. */
  private write(name: string, content: string | number): void {
    const file = join(this.folder, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${content}\n`);
  }

  /** It opens no port, makes no cgroup and no iptables chain, and its timers are the defaults. */
  private configuration(cpus: number): object {
    const { eviction, allowedSysctls } = this.config;
    const { cpu = 0, pods } = allocatableOf(this.node);
    return {
      apiVersion: 'kubelet.config.k8s.io/v1beta1',
      kind: 'KubeletConfiguration',
      containerRuntimeEndpoint: `unix://${this.folder}/cri.sock`,
      enableServer: false,
      address: '127.0.0.1',
      healthzPort: 0,
      readOnlyPort: 0,
      authentication: { webhook: { enabled: false } },
      authorization: { mode: 'AlwaysAllow' },
      cgroupsPerQOS: false,
      enforceNodeAllocatable: [],
      makeIPTablesUtilChains: false,
      failSwapOn: false,
      oomScoreAdj: 0,
      protectKernelDefaults: true,
      featureGates: { KubeletInUserNamespace: true, PodAndContainerStatsFromCRI: true },
      podLogsDir: join(this.folder, 'pod-logs'),
      volumePluginDir: join(this.folder, 'flex'),
      resolvConf: '',
      // Never contacted. Without one, each sync sends a warning.
      clusterDNS: ['10.96.0.10'],
      maxPods: pods,
      systemReserved: { cpu: `${cpus * 1000 - cpu}m` },
      allowedUnsafeSysctls: allowedSysctls,
      evictionHard: { 'pid.available': '10%', ...eviction.hard },
      evictionSoft: eviction.soft,
      evictionSoftGracePeriod: eviction.softGracePeriod,
      evictionMaxPodGracePeriod: eviction.maxPodGracePeriod / 1000,
      evictionMinimumReclaim: eviction.minimumReclaim,
      evictionPressureTransitionPeriod: `${eviction.transitionPeriod}ms`,
    };
  }
}
