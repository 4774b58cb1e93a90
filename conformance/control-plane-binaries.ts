// Finds etcd and the Kubernetes binaries of one release.
import { execFile } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { promisify } from 'node:util';
import { InputError } from '../manifests/input-error.ts';

export type Program = 'etcd' | 'kube-apiserver' | 'kube-scheduler' | 'kube-controller-manager' | 'kubelet';

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** `1.34`, or undefined for a program that does not say. */
async function releaseOf(file: string): Promise<string | undefined> {
  const output = await promisify(execFile)(file, ['--version'], { env: {}, timeout: 30_000 }).catch(() => undefined);
  return /Kubernetes v(\d+\.\d+)/.exec(output?.stdout ?? '')?.[1];
}

function howToInstall(release: string): string {
  const prefix = `~/.kubeweave/${release}`;
  return (
    `Get the binaries with\n  micromamba create -y -p ${prefix} -c conda-forge kubernetes-server=${release} ` +
    `kubernetes-client=${release} kubernetes-node=${release} etcd\nand pass --bin ${prefix}/bin, or set KUBEWEAVE_BIN to that folder.`
  );
}

/**
 * Looks in `bin`, else in KUBEWEAVE_BIN, else on PATH. Each may list several folders, one per release, as PATH does.
 * Throws an `InputError` if the program is missing or of another release.
 */
export async function findBinary(program: Program, release: string, bin?: string): Promise<string> {
  const given = bin || process.env.KUBEWEAVE_BIN;
  const folders = (given || process.env.PATH || '').split(delimiter).filter(Boolean);
  const candidates = folders.map((folder) => resolve(folder, program)).filter(isExecutable);
  let mismatch: string | undefined;
  for (const file of candidates) {
    const found = program === 'etcd' ? release : await releaseOf(file);
    if (found === release) return file;
    mismatch ??= `${file} is ${found ? `Kubernetes ${found}` : 'of no known release'}, not ${release}.`;
  }
  const cause = mismatch ?? `${program} is not ${given ? `in ${given}` : 'on PATH'}.`;
  throw new InputError(`${cause} ${howToInstall(release)}`);
}
