import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../cli/package.ts';
import { schedulerMemory } from '../../invariants/scheduler/scheduler-view.ts';
import { shortKey } from '../../invariants/wording.ts';
import { listObjects } from '../../model/apiserver/store.ts';
import { selectObjects } from '../../model/apiserver/watch.ts';
import type { World } from '../../model/environment/world.ts';
import { keyOf } from '../../model/objects/meta.ts';
import { isTerminal } from '../../model/objects/pod.ts';
import { parseTrace } from '../../traces/read-trace.ts';
import { replayTrace } from '../../traces/replay.ts';
import { MARKUP, withText } from '../testing.ts';
import { dataMarkup, htmlDocument, traceMarkup } from './document.ts';
import { HeldCaches } from './held.ts';
import { type PageData, valueAt } from './page/data.ts';
import { record } from './record.ts';
import { changedFields, summaryOf } from './versions.ts';

const saved = (name: string) => parseTrace(readFileSync(packagePath(`traces/saved/${name}.json`), 'utf8'), name);

/** Straight from the whole world. */
function truth(world: World) {
  const stale = [...world.processes.values()].flatMap(({ name, informers }) =>
    [...informers.values()].flatMap(({ kind, filter, cache }) => {
      const due = new Map(selectObjects(world.store, kind, filter).map((object) => [keyOf(object), object]));
      return [...due.keys(), ...cache.objects.keys()]
        .filter((key) => due.get(key) !== cache.objects.get(key))
        .map((key) => `${name.split('/')[0]} ${kind} ${shortKey(key)}`);
    }),
  );
  const counts = [...world.machines.keys()].map((node) => {
    const bound = listObjects(world.store, 'Pod', { node }).filter((pod) => !isTerminal(pod));
    return `${node} ${bound.length} ${schedulerMemory(world)?.snapshot.nodes.get(node)?.pods.length ?? 0}`;
  });
  return { stale: [...new Set(stale)].sort(), counts };
}

function shown({ objects, viewers, nodes, tallies }: PageData, step: number) {
  const stale = objects.flatMap(({ kind, name, views }) =>
    viewers.flatMap((viewer, index) => (valueAt(views[index], step)?.[1] ? `${viewer.name} ${kind} ${name}` : [])),
  );
  const counts = nodes.map(({ name, counts: { store, scheduler } }) =>
    [name, ...[store, scheduler].map((track) => tallies[valueAt(track, step)!]?.total.pods?.[0] ?? 0)].join(' '),
  );
  return { stale: stale.sort(), counts };
}

describe("the page's data", () => {
  it.each(['assumed-pod-expiry', 'eviction-storm', 'replace-loses-delete', 'podgc-deletes-by-name'])(
    'adds up, from changes alone, to each world of %s',
    async (name) => {
      const worlds: ReturnType<typeof truth>[] = [];
      await replayTrace(saved(name), { observer: (world) => void worlds.push(truth(world)) });
      const { data } = await record(saved(name));
      expect(data.steps.map((_, step) => shown(data, step))).toEqual(worlds.slice(0, data.last + 1));
      expect(worlds.some(({ stale }) => stale.length > 0)).toBe(true);
    },
  );

  it("goes by a user's controller's last list, and forgets that at its restart", () => {
    const note = { apiVersion: 'example.com/v1', kind: 'Note', metadata: { name: 'a' } };
    const caches = new HeldCaches();
    const after = (fact: object) => {
      caches.observe({ watchers: new Map(), facts: [fact] } as any);
      return caches.all.flatMap(({ cache }) => [...cache.objects.values()]);
    };
    const reply = { ok: true, value: [note] };
    const listed = { type: 'request', actor: 'controller', request: { verb: 'list', kind: 'Note' }, reply };
    expect(after({ ...listed, fate: 'reply-lost' })).toEqual([]);
    expect(after(listed)).toEqual([note]);
    expect(after({ type: 'controller-ran', occasion: 'start' })).toEqual([]);
  });

  it('folds exactly the steps that the text report does', async () => {
    const { story, data } = await record(saved('podgc-deletes-by-name'));
    const unfolded = story.steps.filter(
      ({ number }) => !data.folds.some(({ from, to }) => from <= number && number <= to),
    );
    expect(unfolded).toEqual(story.passages.flatMap((passage) => ('step' in passage ? passage.step : [])));
  });

  it("describes a kind that it has never heard of, and hides a Secret's data", () => {
    const note = { apiVersion: 'example.com/v1', kind: 'Note', metadata: { name: 'a' }, spec: { size: 1 } };
    const next = { ...note, spec: { size: 2 }, status: { conditions: [{ type: 'Ready', status: 'True' }] } };
    expect(summaryOf(next)).toBe('size 2');
    expect(changedFields(note, next)).toEqual([
      ['spec.size', '1', '2'],
      ['status.conditions[Ready].type', null, 'Ready'],
      ['status.conditions[Ready].status', null, 'True'],
    ]);
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data: { key: 'c2VjcmV0' } };
    expect(JSON.stringify([summaryOf(secret), changedFields(undefined, secret)])).not.toContain('c2VjcmV0');
  });

  it("cannot be left by users' text", async () => {
    const { story, data } = await record(saved('assumed-pod-expiry'));
    const html = htmlDocument(MARKUP, traceMarkup(withText(story, MARKUP)) + dataMarkup({ ...data, lanes: [MARKUP] }), {
      script: '',
      style: '',
    });
    expect(html.match(/<\/script>/g)).toHaveLength(2);
    expect(html).not.toMatch(/<img|\u202e|\0/);
  });
});
