// Runs a script on a server, and writes down what a client saw, in a form that two servers can share.
import { isRecord } from '../../model/objects/edit.ts';
import { mergePatch } from '../../model/apiserver/patch/merge.ts';
import type { Filter, Reply, Request } from '../../model/apiserver/requests.ts';
import { formatFieldSelector, formatLabelSelector } from '../../model/objects/selector-syntax.ts';
import type { WatchEvent } from '../../model/apiserver/watch.ts';
import { type ApiObject, keyOf, makeKey, type ManagedFields } from '../../model/objects/meta.ts';
import { SECOND } from '../../model/objects/time.ts';
import { baseObject, kindInfo, LONG_AGO, NAMESPACE } from './objects.ts';
import { GENERATED, type Script, type ScriptedRequest } from './script.ts';

export type Watched = Readonly<{ kind: string; filter: Filter }>;

/** A server that holds none of a script's objects yet. */
export interface Session {
  /** The server's time when the session began. */
  readonly start: number;
  send(request: Request): Promise<Reply> | Reply;
  /** What each of these watches has received since the session began. Ends the session. */
  finish(watches: readonly Watched[]): Promise<WatchEvent[][]> | WatchEvent[][];
}

/** A reply for each request, then each watch's events. `of` says which. */
export type Transcript = readonly Readonly<{ of: string; saw: unknown }>[];

const PREFIX = 'z-';

/** All that the comparison leaves out, besides the wording of messages. The model has none of these fields. */
const UNMODELLED = new Set(['nodeInfo', 'daemonEndpoints']);

/** Only appliers are compared: the model names no writer from before the first apply. Conflicts show the others. */
function appliers(managers: readonly ManagedFields[] = []): unknown {
  const entries = managers
    .filter(({ operation }) => operation === 'Apply')
    .map(({ manager, subresource = '', fieldsV1 }) => [`${manager}/${subresource}`, fieldsV1]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function comparable(field: string, value: unknown): unknown {
  if (field === 'managedFields') return appliers(value as ManagedFields[] | undefined);
  if (field === 'nodePort') return value && 'allocated';
  return UNMODELLED.has(field) ? undefined : (value ?? undefined);
}

/**
 * A write that changes only `managedFields` takes a resourceVersion, and the model tracks managers only from an
 * object's first apply. So in a script without applies, each new object has its tracking switched off, in a patch
 * that also changes an idle field, to be a write on both servers.
 */
const UNTRACK = { metadata: { managedFields: [{}], generateName: 'untracked-' } };

function watchesOf(kind: string): Watched[] {
  const filters: Filter[] = [{}, { labelSelector: { matchLabels: { app: 'web' } } }];
  if (kind === 'Pod') {
    const unfinished = ['Succeeded', 'Failed'].map(
      (value) => ({ field: 'status.phase', operator: '!=', value }) as const,
    );
    filters.push(
      { fieldSelector: unfinished },
      { fieldSelector: [{ field: 'spec.nodeName', operator: '=', value: 'node-1' }] },
    );
  }
  return filters.map((filter) => ({ kind, filter }));
}

/** What the client knows, for a step's placeholders. */
interface Memory {
  generated: string;
  readonly replies: Map<string, ApiObject[]>;
}

async function perform(
  step: ScriptedRequest,
  memory: Memory,
  send: (request: Request) => Promise<Reply>,
): Promise<void> {
  const { kind } = step;
  if (step.verb === 'list') return void (await send(step));
  const name = step.name === GENERATED ? memory.generated : step.name;
  const key = makeKey(kindInfo(kind).namespaced ? NAMESPACE : undefined, name);
  const seen = memory.replies.get(`${kind}/${name}`) ?? [];
  const placeholders: Readonly<Record<string, string>> = {
    $uid: seen.at(-1)?.metadata.uid ?? 'another-uid',
    $version: seen.at(-1)?.metadata.resourceVersion ?? '1',
    $oldVersion: seen[0]?.metadata.resourceVersion ?? '1',
  };
  const resolved = JSON.parse(
    JSON.stringify(step).replace(/\$(uid|version|oldVersion)/g, (text) => placeholders[text] ?? text),
  ) as typeof step;
  const edit = (object: unknown, edits: readonly unknown[]): ApiObject => edits.reduce(mergePatch, object) as ApiObject;

  if (resolved.verb === 'scale') {
    const subresource = 'scale';
    const read = await send({ verb: 'get', kind, key, subresource });
    const patch = { metadata: { ...resolved.preconditions }, spec: { replicas: resolved.replicas } };
    if (!read.ok) return;
    if (resolved.by === 'update')
      await send({ verb: 'update', kind, key, subresource, object: edit(read.value, [patch]) });
    else await send({ verb: 'patch', kind, key, subresource, patchType: resolved.by, patch });
  } else if (resolved.verb === 'create') {
    const naming = step.name === GENERATED ? [{ metadata: { name: '', generateName: PREFIX } }] : [];
    const reply = await send({
      verb: 'create',
      kind,
      object: edit(baseObject(kind, name), [...resolved.edits, ...naming]),
    });
    if (reply.ok && naming.length > 0) memory.generated = (reply.value as ApiObject).metadata.name;
  } else if (resolved.verb === 'apply') {
    const { from, edits, subresource, fieldManager, force } = resolved;
    const base = baseObject(kind, name);
    const start = from === 'base' ? base : { apiVersion: base.apiVersion, kind: base.kind, metadata: { name } };
    await send({
      verb: 'patch',
      kind,
      key,
      patchType: 'apply',
      patch: edit(start, edits),
      subresource,
      fieldManager,
      force,
    });
  } else if (resolved.verb === 'update') {
    const { from, edits, subresource } = resolved;
    const read = from === 'get' ? await send({ verb: 'get', kind, key, subresource }) : undefined;
    if (read && !read.ok) return;
    const object = read?.value ?? (from === 'memory' ? seen.at(-1) : undefined) ?? baseObject(kind, name);
    await send({ verb: 'update', kind, key, subresource, object: edit(object, edits) });
  } else {
    await send({ ...resolved, key } as Request);
  }
}

/**
 * Replaces what servers choose freely. UIDs and generated names are numbered, and resourceVersions ranked, so that
 * sameness and order still count. Times become thousands of seconds from the start.
 */
function normalize(transcript: Transcript, start: number): Transcript {
  const numbers = new Map<string, number>();
  const numbered = (text: string): number => numbers.get(text) ?? (numbers.set(text, numbers.size), numbers.size - 1);
  const text = JSON.stringify(transcript, comparable)
    .replace(/"10(\.\d+){3}"/g, '"allocated"')
    .replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, (uid) => `uid-${numbered(uid)}`)
    .replace(/\bz-\w{5}\b/g, (name) => `${PREFIX}${numbered(name)}`)
    .replace(/\d{4}-\d\d-\d\dT[\d:]{8}Z/g, (time) =>
      time === LONG_AGO ? time : `start+${Math.round((Date.parse(time) - start) / (1000 * SECOND))}ks`,
    );
  const versions = [...new Set(text.match(/(?<="resourceVersion":")\d+/g))].sort((a, b) => Number(a) - Number(b));
  return JSON.parse(text, (field, value: unknown) => {
    if (field === 'resourceVersion') return versions.indexOf(value as string);
    return field === 'items' ? withGeneratedInOrder(value as ApiObject[]) : value;
  }) as Transcript;
}

/** A list is ordered by name, which for generated names is chance. They stand last. */
function withGeneratedInOrder(items: readonly ApiObject[]): ApiObject[] {
  const first = items.findIndex(({ metadata }) => metadata.name.startsWith(PREFIX));
  if (first < 0) return [...items];
  return [...items.slice(0, first), ...items.slice(first).sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1))];
}

function summaryOf(reply: Reply): unknown {
  if (!reply.ok) return { code: reply.code, reason: reply.reason };
  const { code, value } = reply;
  if (Array.isArray(value)) return { code, items: value };
  return isRecord(value) && value.kind === 'Status' ? { code } : { code, object: value };
}

export async function transcribe(script: Script, session: Session): Promise<Transcript> {
  const transcript: Transcript[number][] = [];
  const memory: Memory = { generated: 'none', replies: new Map() };
  const applies = script.some((step) => step.verb === 'apply');
  for (const [index, step] of script.entries()) {
    await perform(step, memory, async (request) => {
      let reply = await session.send(request);
      transcript.push({ of: `step ${index + 1}, ${request.verb} ${request.kind}`, saw: summaryOf(reply) });
      if (!applies && reply.code === 201 && reply.ok && (request.verb === 'create' || request.verb === 'update')) {
        reply = await session.send({
          verb: 'patch',
          kind: step.kind,
          key: keyOf(reply.value as ApiObject),
          patchType: 'merge',
          patch: UNTRACK,
        });
      }
      const object = reply.ok ? (reply.value as Partial<ApiObject>) : undefined;
      if (object?.kind === kindInfo(step.kind).kind) {
        const id = `${step.kind}/${object.metadata?.name}`;
        memory.replies.set(id, [...(memory.replies.get(id) ?? []), object as ApiObject]);
      }
      return reply;
    });
  }
  const watches = [...new Set(script.map((step) => step.kind))].flatMap(watchesOf);
  const events = await session.finish(watches);
  for (const [index, { kind, filter }] of watches.entries()) {
    const selectors = formatLabelSelector(filter.labelSelector ?? {}) + formatFieldSelector(filter.fieldSelector ?? []);
    transcript.push({ of: `watch ${kind} ${selectors}`.trim(), saw: events[index] });
  }
  return normalize(transcript, session.start);
}

export const requestsIn = (transcript: Transcript): number =>
  transcript.filter(({ of }) => of.startsWith('step')).length;
