// A kubelet that runs as root changes its machine. So it runs only in here: without privileges, in namespaces of its
// own, on a root of its own, with no network but loopback. There is no other way to start one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, realpathSync, rmdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { compiledFile } from '../../check/compiled.ts';
import { InputError } from '../../manifests/input-error.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { findBinary } from '../control-plane-binaries.ts';
import type { KubeletRecording } from './recording.ts';

/** A documentation address on the loopback interface. A kubelet refuses 127.0.0.1 as its node's. */
export const NODE_IP = '192.0.2.1';

export interface DriverJob {
  readonly kubernetes: string;
  /** The folders of the binaries, as in PATH. */
  readonly bin: string;
  readonly scenarios: readonly Scenario[];
  /** How many run side by side. */
  readonly atOnce: number;
}
export type DriverMessage = Readonly<{ index: number; recording: KubeletRecording }>;

const NOBODY = ['--reuid', '65534', '--regid', '65534', '--clear-groups'];
const NAMESPACES = '--user --map-root-user --mount --pid --fork --kill-child --net --ipc --uts --cgroup'.split(' ');
const CONTAINED = 'contained';

/** Takes the new root, the program, its script, and the folders to bind. It ends as the driver, which is PID 1. */
const SETUP = `set -e
root=$1 node=$2 script=$3; shift 3
mount -t tmpfs tmpfs "$root"; cd "$root"
mkdir -p proc dev etc/ssl run tmp sys var/lib var/log old
mount -t tmpfs tmpfs run; mount -t tmpfs -o size=400m tmpfs tmp; ln -s /run var/run
for name in bin sbin lib lib64; do
  if [ -L /$name ]; then ln -s "$(readlink /$name)" $name; elif [ -d /$name ]; then set -- /$name "$@"; fi
done
for folder in /usr "$@"; do mkdir -p ".$folder"; mount --bind -o ro "$folder" ".$folder"; done
for name in null zero random urandom; do : > dev/$name; mount --bind /dev/$name dev/$name; done
mount -t proc proc proc; mount --bind -o ro proc/sys proc/sys
echo 'root:x:0:0::/:/bin/sh' > etc/passwd; echo 'root:x:0:' > etc/group; echo '127.0.0.1 localhost' > etc/hosts
echo 0123456789abcdef0123456789abcdef > etc/machine-id; echo 'PRETTY_NAME="Linux"' > etc/os-release
: > etc/resolv.conf; : > etc/ssl/openssl.cnf
pivot_root . old; cd /; umount -l /old
ip link set lo up; ip address add ${NODE_IP}/32 dev lo
echo ${CONTAINED}
exec "$node" "$script"`;

export const SYSTEM_PATH = '/usr/sbin:/usr/bin:/sbin:/bin';

/** The compiled code, the packages that it imports, Node and the binaries. */
function foldersToBind(binaries: readonly string[]): string[] {
  const dist = realpathSync(dirname(fileURLToPath(compiledFile('index'))));
  const packages = createRequire(import.meta.url).resolve('yaml');
  const modules = packages.slice(0, packages.indexOf(`${sep}node_modules${sep}`) + '/node_modules'.length);
  const prefixes = [realpathSync(process.execPath), ...binaries].map((file) => dirname(file));
  // A conda environment keeps the libraries of its programs beside them.
  const libraries = prefixes.map((folder) => join(folder, '../lib')).filter(existsSync);
  const all = [dirname(dist), modules, ...prefixes, ...libraries.map((folder) => realpathSync(folder))];
  const isInside = (folder: string, other: string): boolean => `${folder}/`.startsWith(`${other}/`);
  return [...new Set(all)].filter((folder, _, folders) =>
    ['/usr', ...folders.filter((other) => other !== folder)].every((other) => !isInside(folder, other)),
  );
}

export interface RealKubeletOptions {
  readonly bin?: string;
  readonly atOnce?: number;
  onRecording?(index: number, recording: KubeletRecording): void;
}

/**
 * Runs the scenarios, which share a release, on one real control plane with a real kubelet for each node.
 * Throws an `InputError`, having started nothing, if the binaries or the namespaces cannot be had.
 */
export async function runOnRealKubelets(
  scenarios: readonly Scenario[],
  { bin, atOnce = 8, onRecording }: RealKubeletOptions = {},
): Promise<KubeletRecording[]> {
  const refuse = (why: string): never => {
    throw new InputError(
      `a real kubelet runs only in user, mount, PID and network namespaces of its own, and those cannot be had: ${why}`,
    );
  };
  const { kubernetes = '' } = scenarios[0] ?? {};
  if (process.platform !== 'linux') refuse('this is not Linux');
  const programs = ['kubelet', 'etcd', 'kube-apiserver', 'kube-scheduler', 'kube-controller-manager'] as const;
  const found = await Promise.all(programs.map((program) => findBinary(program, kubernetes, bin)));
  const binaries = found.map((file) => realpathSync(file));
  const job: DriverJob = { kubernetes, bin: [...new Set(binaries.map(dirname))].join(':'), scenarios, atOnce };

  const root = mkdtempSync(join(tmpdir(), 'kubeweave-'));
  chmodSync(root, 0o755);
  const script = realpathSync(fileURLToPath(compiledFile('conformance/kubelet/driver')));
  const command = [
    ...(process.getuid?.() === 0 ? NOBODY : []),
    ...['--no-new-privs', 'unshare', ...NAMESPACES],
    ...['sh', '-c', SETUP, 'setup', root, realpathSync(process.execPath), script, ...foldersToBind(binaries)],
  ];
  const child = spawn('setpriv', command, { cwd: '/', env: { PATH: SYSTEM_PATH } });
  const recordings: KubeletRecording[] = [];
  let isContained = false;
  try {
    await once(child, 'spawn').catch(() => refuse('setpriv and unshare, of util-linux, are not installed'));
    const ended = Promise.all([text(child.stderr), once(child, 'close')]);
    // The input stays open. The driver ends when it closes, and with it all in its namespaces, however this process ends.
    child.stdin.on('error', () => {}).write(`${JSON.stringify(job)}\n`);
    for await (const line of createInterface({ input: child.stdout })) {
      if (line === CONTAINED) isContained = true;
      if (line === CONTAINED) continue;
      const { index, recording } = JSON.parse(line) as DriverMessage;
      recordings[index] = recording;
      onRecording?.(index, recording);
    }
    const [errors] = await ended;
    if (!isContained) refuse(errors.trim() || 'the set-up ended without a word');
    if (child.exitCode !== 0) throw new Error(`the run with real kubelets failed: ${errors.trim()}`);
    return recordings;
  } finally {
    child.stdin.end();
    rmdirSync(root);
  }
}
