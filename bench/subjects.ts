// The programs that --command is tested and measured with.
import { execFileSync } from 'node:child_process';
import { delimiter, join, parse } from 'node:path';
import { findBinary } from '../conformance/control-plane-binaries.ts';
import { DEFAULT_RELEASE } from '../model/releases/index.ts';

export const PATH = [process.env.KUBEWEAVE_BIN, process.env.PATH].filter(Boolean).join(delimiter);
export const OPERATOR = 'catalogue/operators/go/main.go';
export const SITES = 'catalogue/operators/go/sites.yaml';

/** Each value of the operator's --mistake, and the properties that it breaks. */
export const MISTAKES: Readonly<Record<string, string[]>> = {
  'intermediate-state': ['children-match-spec', 'same-end-state'],
  'stale-state': ['live-owner-keeps-children'],
  'unobserved-state': ['nothing-outlives-owner', 'same-end-state'],
};

/** For each of upstream's controllers, an input that gives it work. */
export const UPSTREAM: Readonly<Record<string, string[]>> = {
  // It has the known failure scale-stalls-rollout, which the stock model leaves out.
  deployment: ['catalogue/scenarios/sound/rollout-by-hand.yaml', '--skip', 'rollout-completes'],
  replicaset: ['examples/web.yaml'],
  // It leaves a claim behind if it scales down before its cache has that claim: docs/known-failures.md.
  statefulset: ['catalogue/scenarios/sound/stateful.yaml', '--ignore', 'PersistentVolumeClaim'],
  daemonset: ['catalogue/scenarios/sound/daemons.yaml'],
  job: ['catalogue/scenarios/sound/jobs.yaml'],
};

/** Gives the program's path. */
export function buildGo(source: string, folder: string): string {
  const program = join(folder, parse(source).name);
  execFileSync('go', ['build', '-ldflags=-s -w', '-o', program, source], {
    env: { ...process.env, PATH, CGO_ENABLED: '0' },
  });
  return program;
}

/** The arguments of a check in which it takes the place of the model's. */
export async function withUpstream(name: string, folder: string): Promise<string[]> {
  const manager = await findBinary('kube-controller-manager', DEFAULT_RELEASE);
  const flags = `--controllers=${name}-controller --leader-elect=false --secure-port=0 --flex-volume-plugin-dir='${folder}'`;
  const command = `'${manager}' --kubeconfig={kubeconfig} ${flags}`;
  // Stock Kubernetes loses wake-ups, so the model's controllers are not held to that property either.
  return [
    ...(UPSTREAM[name] ?? []),
    '--command',
    command,
    '--set',
    `controllers=*,-${name}`,
    '--skip',
    'no-lost-wakeup',
  ];
}
