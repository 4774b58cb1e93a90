// `kubeweave job` under the real Job controller and scheduler. A stand-in kubelet runs each pod's command as a process.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, web } from '../cli/testing.ts';
import { type Client, kubeConfigOf } from '../conformance/client.ts';
import { findBinary } from '../conformance/control-plane-binaries.ts';
import { type ControlPlane, withControlPlane } from '../conformance/control-plane.ts';
import { node } from '../model/testing.ts';
import { FAST_CLOCK, start, untimed } from './testing.ts';

const INDEX = 'batch.kubernetes.io/job-completion-index';
const patiently = { timeout: 300_000, interval: 200 };

interface Ran {
  job: string;
  index: string;
  exitCode: number;
  /** As `kubectl logs --prefix` shows it. */
  log: string;
}

async function mounted(client: Client, { projected }: any) {
  const { folder } = scratch();
  for (const { configMap } of projected.sources) {
    const { value }: any = await client.send({ verb: 'get', kind: 'ConfigMap', key: `default/${configMap.name}` });
    for (const [name, data] of Object.entries<string>(value.binaryData))
      writeFileSync(join(folder, name), data, 'base64');
  }
  return folder;
}

function fieldOf({ metadata }: any, { fieldRef }: any) {
  const [, map, key] = /^metadata\.(\w+)\['(.*)'\]$/.exec(fieldRef.fieldPath)!;
  return metadata[map!][key!];
}

async function runPod(client: Client, pod: any, isDoomed: boolean): Promise<Ran> {
  const { metadata, spec } = pod;
  const [{ name, image, command, args, env, volumeMounts }] = spec.containers;
  const report = async (phase: string, state: object) => {
    const patch = {
      status: { phase, containerStatuses: [{ name, image, imageID: '', ready: false, restartCount: 0, state }] },
    };
    const key = `default/${metadata.name}`;
    const reply = await client.send({
      verb: 'patch',
      kind: 'Pod',
      key,
      subresource: 'status',
      patchType: 'merge',
      patch,
    });
    expect(reply).toMatchObject({ ok: true });
  };
  expect(command).toEqual(['kubeweave']);
  const folder = await mounted(client, spec.volumes[0]);
  await report('Running', { running: {} });
  const { child, done, says } = start(
    args.map((arg) => (arg === volumeMounts[0].mountPath ? folder : arg)),
    {
      cwd: scratch().folder,
      env: Object.fromEntries(env.map((each) => [each.name, fieldOf(pod, each.valueFrom)])),
      node: isDoomed ? FAST_CLOCK : [],
    },
  );
  if (isDoomed) await says('Searching').then(() => child.kill('SIGKILL'));
  const { status, stdout, stderr } = await done;
  const exitCode = status ?? 137;
  await report(exitCode === 0 ? 'Succeeded' : 'Failed', { terminated: { exitCode } });
  const log = (stderr + stdout).replace(/^(?=.)/gm, `[pod/${metadata.name}/${name}] `);
  return { job: metadata.labels['kubeweave/check'], index: metadata.annotations[INDEX], exitCode, log };
}

/** Gives what has run so far. The first pod of index 1 is killed in its search. */
async function standInKubelet(client: Client) {
  await client.send({ verb: 'create', kind: 'Node', object: node('node-1') });
  await client.send({
    verb: 'patch',
    kind: 'Node',
    key: 'node-1',
    patchType: 'merge',
    patch: { spec: { taints: null } },
  });
  const runs = new Map<string, Promise<Ran>>();
  let hasKilled = false;
  await client.watch('Pod', {
    onEvent({ object: pod }: any) {
      if (!pod.spec.nodeName || runs.has(pod.metadata.uid)) return;
      const isDoomed = !hasKilled && pod.metadata.annotations[INDEX] === '1';
      hasKilled ||= isDoomed;
      runs.set(pod.metadata.uid, runPod(client, pod, isDoomed));
    },
  });
  return async (job: string) => (await Promise.all(runs.values())).filter((ran) => ran.job === job);
}

async function kubectlFor({ endpoint, kubernetes }: ControlPlane) {
  const { folder, file } = scratch();
  const binary = join(dirname(await findBinary('kube-apiserver', kubernetes)), 'kubectl');
  const config = file('kubeconfig', (await kubeConfigOf(endpoint)).exportConfig());
  return (args: string[], input = '') =>
    execFileSync(binary, ['--kubeconfig', config, ...args], { input, env: { HOME: folder }, encoding: 'utf8' });
}

/** Text that does not compress, so that the input needs two ConfigMaps and a result many lines. */
const NOISE = createHash('shake128', { outputLength: 200_000 }).digest('base64');

test('a Job retries a killed shard and no other, and its logs merge into the one check', async () => {
  const flags = { 'kube-controller-manager': ['--controllers=job,serviceaccount'] };
  await withControlPlane({ flags }, async (plane) => {
    const kubectl = await kubectlFor(plane);
    kubectl(['label', 'namespace', 'default', 'pod-security.kubernetes.io/enforce=restricted']);
    const podsOf = await standInKubelet(plane.client);
    const endingOf = async (name: string) => {
      const { value }: any = await plane.client.send({ verb: 'get', kind: 'Job', key: `default/${name}` });
      return value.status.conditions?.find(({ type }) => type === 'Complete' || type === 'Failed');
    };

    const { file, out } = scratch();
    const input = file('app.yaml', web(1, { tolerations: [{ operator: 'Exists' }] }), {
      ...{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'big' }, data: { noise: NOISE } },
    });
    const check = [input, '--do', 'annotate deploy/web note=$(JOB_COMPLETION_INDEX)', '--runs', '300'];
    const printed = async (name: string, count: string) =>
      (await start(['job', ...check, '--shards', count, '--image', 'kubeweave:test', '--name', name]).done).stdout;
    const applied = kubectl(['apply', '--validate=strict', '-f', '-'], await printed('storm', '3'));
    expect(applied.match(/^configmap/gm)).toHaveLength(2);
    await expect.poll(() => endingOf('storm'), patiently).toMatchObject({ type: 'Complete' });

    const pods = await podsOf('storm');
    expect(pods.map(({ index, exitCode }) => `${index}:${exitCode}`).sort()).toEqual(['0:0', '1:0', '1:137', '2:0']);
    const outcome = async (argv: string[], stdin = '') => {
      const { child, done } = start([...argv, '--out', out]);
      child.stdin.end(stdin);
      const { status, stdout } = await done;
      const traces = readdirSync(out).map((name) => readFileSync(join(out, name), 'utf8'));
      return { status, report: untimed(stdout), traces };
    };
    const merged = await outcome(['merge', '-'], pods.map(({ log }) => log).join(''));
    expect(merged.status).toBe(1);
    expect(merged).toEqual(await outcome(['check', ...check]));

    // No retry can mend a damaged input.
    kubectl(['apply', '-f', '-'], (await printed('damaged', '1')).replace(/part-01: .{8}/, 'part-01: AAAAAAAA'));
    await expect
      .poll(() => endingOf('damaged'), patiently)
      .toMatchObject({ type: 'Failed', reason: 'PodFailurePolicy' });
    expect(await podsOf('damaged')).toMatchObject([{ exitCode: 2, log: expect.stringContaining('damaged:') }]);
  });
});
