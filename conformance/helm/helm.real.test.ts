import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { scratch } from '../../cli/testing.ts';
import { node, scenario } from '../../model/testing.ts';
import { kubeConfigOf } from '../client.ts';
import { UNLIMITED, withControlPlane } from '../control-plane.ts';
import { LiveCluster } from '../live-cluster.ts';
import { must, until } from '../patience.ts';
import { recording } from '../testing.ts';
import { helmCases } from './cases.ts';
import { commandsOf, describe, KINDS, lineOf, readOutcomes, RECORDING, textOf, TIMEOUT } from './testing.ts';

const PATH = [process.env.KUBEWEAVE_BIN, process.env.PATH].filter(Boolean).join(delimiter);
const PATIENCE = { timeout: 60_000, poll: 50 };

async function outcomeOf({ client }, events, home, namespace, helmCase) {
  const cwd = join(home, namespace);
  for (const [name, objects] of Object.entries(helmCase.charts)) {
    mkdirSync(join(cwd, name, 'templates'), { recursive: true });
    writeFileSync(join(cwd, name, 'Chart.yaml'), 'apiVersion: v2\nname: demo\nversion: 1.0.0\n');
    writeFileSync(join(cwd, name, 'templates/all.yaml'), textOf(objects));
  }
  const object = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } };
  await must(client, { verb: 'create', kind: 'Namespace', object });
  await until(
    'its account',
    PATIENCE,
    async () => (await client.list('ServiceAccount', { namespace })).items.length > 0,
  );
  const env = { PATH, HOME: home, KUBECONFIG: join(home, 'kubeconfig') };
  const outcome: string[][] = [];
  for (const command of commandsOf(helmCase)) {
    const [program, ...words] = lineOf(command);
    const args = [...words, '-n', namespace, '--timeout', TIMEOUT, ...(helmCase.wait ? ['--wait'] : [])];
    const error: any = await new Promise((resolve) => execFile(program, args, { cwd, env }, resolve));
    if (error?.code === 'ENOENT') throw new Error(`${program} is neither in KUBEWEAVE_BIN nor on PATH`);
    await sleep(500);
    // All kinds are in one etcd, so their versions are in one order.
    const own = (events.get(namespace)?.splice(0) ?? []).sort(
      (a, b) => a.object.metadata.resourceVersion - b.object.metadata.resourceVersion,
    );
    outcome.push([
      ...own.flatMap(({ verb, object }) => describe(helmCase, verb, object)),
      error ? 'fails' : 'succeeds',
    ]);
  }
  return outcome;
}

test('the real Helm creates, deletes and fails as the recording says', async () => {
  const flags = {
    'kube-apiserver': ['--enable-admission-plugins=ServiceAccount'],
    'kube-controller-manager': UNLIMITED,
  };
  const { folder, file } = scratch();
  const real = await withControlPlane({ flags }, async (plane) => {
    file('kubeconfig', (await kubeConfigOf(plane.endpoint)).exportConfig());
    const events = new Map<string, object[]>();
    for (const kind of KINDS) {
      const onEvent = ({ type, object }) => {
        const verb = { ADDED: 'creates', DELETED: 'deletes' }[type];
        const { namespace } = object.metadata;
        if (verb) events.set(namespace, [...(events.get(namespace) ?? []), { verb, object: { ...object, kind } }]);
      };
      await plane.client.watch(kind, { resourceVersion: (await plane.client.list(kind)).resourceVersion, onEvent });
    }
    const cluster = new LiveCluster(plane, scenario([node('node-1')]));
    await cluster.boot();
    const kubelets = setInterval(() => cluster.work(), 10);
    try {
      const waiting = [...Object.entries(helmCases).entries()];
      const outcomes = Object.fromEntries(Object.keys(helmCases).map((name) => [name, [] as string[][]]));
      const work = async () => {
        for (let next; (next = waiting.shift());)
          outcomes[next[1][0]] = await outcomeOf(plane, events, folder, `case-${next[0]}`, next[1][1]);
      };
      await Promise.all([work(), work(), work()]);
      return outcomes;
    } finally {
      clearInterval(kubelets);
      await cluster.close();
    }
  });
  if (recording) writeFileSync(RECORDING, `${JSON.stringify(real, undefined, 2)}\n`);
  expect(real).toEqual(readOutcomes());
});
