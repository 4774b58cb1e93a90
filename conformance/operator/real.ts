// An operator as a child process, whose only cluster is a control plane started here, with stand-in kubelets.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Request } from '../../model/apiserver/requests.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { definedKinds, DEFINITION } from '../../model/objects/definitions.ts';
import { deepEqual } from '../../model/objects/equality.ts';
import { idOf, isKind } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { type Client, kubeConfigOf } from '../client.ts';
import { freePorts } from '../control-plane-processes.ts';
import { type ControlPlane, UNLIMITED, withControlPlane } from '../control-plane.ts';
import { LiveCluster } from '../live-cluster.ts';
import { must, until } from '../patience.ts';
import { COMPARED, type State, stateOf } from './state.ts';

export interface Stage {
  readonly requests: Request[];
  /** Where the model came to rest after them. */
  state: State;
}
export type Observation = Readonly<{ states: readonly State[]; milliseconds: number }>;

const PATIENCE = { timeout: 60_000, poll: 20 };
/** A state counts once it has lasted this long, which is not timed. */
const QUIET = 1000;

/** Its environment holds nothing but a kubeconfig for `plane`, so it can find no other cluster. */
async function withOperator<T>(plane: ControlPlane, file: string, use: () => Promise<T>): Promise<T> {
  const config = (await kubeConfigOf(plane.endpoint)).exportConfig();
  const [port] = await freePorts(1);
  const home = mkdtempSync(join(tmpdir(), 'kubeweave-'));
  const env = { HOME: home, KUBECONFIG: join(home, 'kubeconfig'), HEALTH_PORT: String(port) };
  writeFileSync(env.KUBECONFIG, config);
  const child = spawn(process.execPath, ['--import', 'tsx', file], { env, stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  let errors = '';
  child.stderr.on('data', (chunk: Buffer) => (errors += chunk.toString()));
  try {
    await until('the operator to be healthy', PATIENCE, async () => {
      if (child.exitCode !== null) throw new Error(`the operator ended: ${errors}`);
      return (await fetch(`http://127.0.0.1:${port}/healthz`).catch(() => undefined))?.ok ?? false;
    });
    return await use();
  } finally {
    child.kill('SIGKILL');
    await exited;
    rmSync(home, { recursive: true });
  }
}

/** A stage ends when the cluster is as the model was, or else as it stands when patience runs out. */
async function play(client: Client, live: LiveCluster, stages: readonly Stage[]): Promise<Observation> {
  const objects = new Map<string, ApiObject>();
  let state = stateOf([]);
  let since = 0;
  for (const kind of COMPARED) {
    await client.watch(kind, {
      onEvent({ type, object }) {
        if (type === 'DELETED') objects.delete(idOf(object));
        else objects.set(idOf(object), object);
        const next = stateOf([...objects.values()]);
        if (!deepEqual(next, state)) {
          state = next;
          since = performance.now();
        }
      },
    });
  }
  await sleep(QUIET);
  const states: State[] = [];
  let milliseconds = 0;
  for (const stage of stages) {
    const began = performance.now();
    for (const request of stage.requests) await must(client, request);
    const hasArrived = (): boolean => deepEqual(state, stage.state) && performance.now() - since > QUIET;
    for (; !hasArrived() && performance.now() - began < PATIENCE.timeout; await sleep(1)) live.work();
    milliseconds += since - began;
    states.push(state);
  }
  return { states, milliseconds };
}

export function onRealCluster(scenario: Scenario, file: string, stages: readonly Stage[]): Promise<Observation> {
  const flags = { 'kube-scheduler': UNLIMITED, 'kube-controller-manager': UNLIMITED };
  return withControlPlane({ components: [], flags }, async (plane) => {
    const { client } = plane;
    // Before the garbage collector starts, which looks for new kinds only every 30 s.
    const definitions = scenario.objects.filter(({ kind }) => kind === DEFINITION);
    for (const object of definitions) await must(client, { verb: 'create', kind: DEFINITION, object });
    for (const info of definedKinds(definitions)) {
      client.kinds.set(info.id, info);
      await until(info.id, PATIENCE, async () => (await client.send({ verb: 'list', kind: info.id })).ok);
    }
    await Promise.all([plane.start('kube-scheduler'), plane.start('kube-controller-manager')]);
    const nodes = scenario.objects.filter((object) => isKind(object, 'Node'));
    const live = new LiveCluster(plane, { ...scenario, objects: nodes, operations: [], controller: undefined });
    try {
      await live.boot();
      live.work();
      return await withOperator(plane, file, () => play(client, live, stages));
    } finally {
      await live.close();
    }
  });
}
