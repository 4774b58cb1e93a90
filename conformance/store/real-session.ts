// A real API server as one session after another: each ends by removing what it made.
import { toHttp } from '../../hosts/http/client.ts';
import type { WatchEvent } from '../../model/apiserver/watch.ts';
import { type ApiObject, keyOf } from '../../model/objects/meta.ts';
import type { Client } from '../client.ts';
import { must, until } from '../patience.ts';
import { customKinds, definitions } from './definitions.ts';
import { baseObject, kindInfo, NAMESPACE } from './objects.ts';
import type { Session, Watched } from './transcript.ts';

/** A server has no signal for "that was all". An object of this name, made last, arrives last. */
const MARKER = 'marker';
const PATIENCE = { timeout: 60_000, poll: 2 };

const scopeOf = (kind: string): { namespace?: string } => (kindInfo(kind).namespaced ? { namespace: NAMESPACE } : {});

/** Admission reads priority classes from a cache, which the model does not let lag. */
async function awaitPriorityCache(client: Client): Promise<void> {
  const name = `${MARKER}-class`;
  const pod = baseObject('Pod', name);
  const probe = toHttp({
    verb: 'create',
    kind: 'Pod',
    object: { ...pod, spec: { ...(pod.spec as object), priorityClassName: name } },
  });
  const answers = (code: number) => async () =>
    (await client.http({ ...probe, path: `${probe.path}?dryRun=All` })).code === code;
  await must(client, { verb: 'create', kind: 'PriorityClass', object: baseObject('PriorityClass', name) });
  await until('a priority class to arrive', PATIENCE, answers(201));
  await must(client, { verb: 'delete', kind: 'PriorityClass', key: name });
  await until('a priority class to leave', PATIENCE, answers(403));
}

async function eventsSince(client: Client, { kind, filter }: Watched, resourceVersion: string): Promise<WatchEvent[]> {
  const events: WatchEvent[] = [];
  let complete = false;
  const watch = await client.watch(kind, {
    filter: { ...filter, ...scopeOf(kind) },
    resourceVersion,
    onEvent(event) {
      const { name } = event.object.metadata;
      if (name === MARKER) complete = true;
      else if (!name.startsWith(MARKER)) events.push(event);
    },
  });
  const broken = watch.ended.then((reason) =>
    reason ? Promise.reject(new Error(`watch ${kind}: ${reason.message}`)) : undefined,
  );
  await Promise.race([broken, until(`the watch of ${kind}`, PATIENCE, () => complete)]).finally(watch.stop);
  return events;
}

async function removeAll(client: Client, kind: string): Promise<void> {
  const options = { gracePeriodSeconds: 0, propagationPolicy: 'Background' } as const;
  for (const object of (await client.list(kind, scopeOf(kind))).items) {
    const key = keyOf(object);
    if (key.startsWith('system-')) continue;
    if (object.metadata.finalizers)
      await must(client, { verb: 'patch', kind, key, patchType: 'merge', patch: { metadata: { finalizers: null } } });
    await client.send({ verb: 'delete', kind, key, options });
  }
  if (kind === 'PriorityClass') await awaitPriorityCache(client);
}

function marker(kind: string): ApiObject {
  const object = baseObject(kind, MARKER);
  return kind === 'Pod' ? { ...object, spec: { ...(object.spec as object), nodeName: 'node-1' } } : object;
}

/** Prepares a server that runs no controllers, and returns what opens a session on it. */
export async function realSessions(client: Client): Promise<() => Promise<Session>> {
  await must(client, {
    verb: 'create',
    kind: 'Namespace',
    object: { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } },
  });
  for (const object of definitions) await must(client, { verb: 'create', kind: object.kind, object });
  for (const [kind, info] of customKinds) {
    client.kinds.set(kind, info);
    await until(`the kind ${kind}`, PATIENCE, async () => (await client.send({ verb: 'list', kind })).ok);
  }

  return async () => {
    const { resourceVersion } = await client.list('Node');
    return {
      start: Date.now(),
      async send(request) {
        const reply = await client.send(request);
        if (request.kind === 'PriorityClass' && request.verb !== 'get' && reply.ok) await awaitPriorityCache(client);
        return reply;
      },
      async finish(watches) {
        const kinds = new Set(watches.map((watch) => watch.kind));
        for (const kind of kinds) await must(client, { verb: 'create', kind, object: marker(kind) });
        const events = await Promise.all(watches.map((watch) => eventsSince(client, watch, resourceVersion)));
        for (const kind of kinds) await removeAll(client, kind);
        return events;
      },
    };
  };
}
