import { describe, expect, test } from 'vitest';
import { defineController } from '../../library/index.ts';
import { broken, copyOf, forNotes, note, outcome, sound } from '../../hosts/testing.ts';

const ONCE = { runs: 1, faults: ['none'] };
const EDIT = { ...ONCE, steps: [{ apply: note('two') }] };
const DELETE = { ...ONCE, steps: ['delete note/a'] };
const createOnly = (make: (found: any, client: any) => any, more?: any) =>
  forNotes(async (found, client) => {
    const object = make(found, client);
    if (!(await client.live.get(object.kind, { name: object.metadata.name }))) await client.create(object);
  }, more);

describe('children-match-spec', () => {
  test('judges the undisturbed run', async () => {
    expect(
      (
        await outcome(
          createOnly((found) => copyOf(found)),
          EDIT,
        )
      ).violations,
    ).toMatchObject([
      {
        property: 'children-match-spec',
        message: expect.stringContaining('data.text of ConfigMap a is "one", but "two"'),
      },
    ]);
  });

  test('needs no step: the search edits the resource', async () => {
    const { report } = await outcome(
      createOnly((found) => copyOf(found)),
      { faults: ['resource-edit'], failFast: true },
    );
    expect(report).toMatch(/sets spec\.text of Note a to "\w+"/);
  });

  test('fails for a child that stays deleted, and advises no ignoring', async () => {
    const blind = forNotes(async (found, client) => void (await client.apply(copyOf(found))), { owns: [] });
    const { report } = await outcome(blind, { faults: ['child-delete'], failFast: true });
    expect(report).toMatch(/ConfigMap a is missing[^]*the user deletes it/);
    expect(report).not.toContain('ignore');
  });

  test('a controller that watches its children is not blamed for one that comes and goes in a gap', async () => {
    expect(await broken(sound, { faults: ['watch-break', 'child-delete'], runs: 80 })).toEqual([]);
  });

  const claim = (found: any) => ({
    ...copyOf(found),
    kind: 'PersistentVolumeClaim',
    metadata: { name: found.spec.text },
    data: undefined,
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  });
  const revision = (found: any) => ({
    ...copyOf(found),
    metadata: { name: `a-${found.spec.text === 'one' ? '5d4f' : '91c2'}` },
  });

  test.each([
    ['a kept claim', createOnly(claim)],
    ['an old revision', createOnly(revision)],
    ['a generated password', createOnly((found) => copyOf(found, { password: crypto.randomUUID().slice(0, 8) }))],
    [
      'a copied resourceVersion',
      forNotes(
        async (found, client) => void (await client.apply(copyOf(found, { of: found.metadata.resourceVersion }))),
      ),
    ],
  ])('%s is no finding', async (_name, controller) => {
    expect(await outcome(controller, EDIT)).toMatchObject({ verdict: 'pass', exercised: { 'children-match-spec': 1 } });
  });
});

describe('nothing-outlives-owner', () => {
  const unowned = (name: string, data: object) =>
    forNotes(async (found, client) => void (await client.apply({ ...copyOf(found, data), metadata: { name } })));

  test('fails for an object that is named after the resource, or that names it', async () => {
    expect(await broken(unowned('copy-of-a', {}), DELETE)).toEqual(['nothing-outlives-owner']);
    expect(await broken(unowned('index', { a: 'yes' }), DELETE)).toEqual(['nothing-outlives-owner']);
  });

  test("the search's own deletion is excused only for the data of a controller that never cleans up", async () => {
    const options = { faults: ['resource-delete'], runs: 6 };
    const { verdict, report } = await outcome(unowned('copy-of-a', {}), options);
    expect([verdict, report]).toEqual(['pass', expect.stringContaining('controller-cleans-up')]);
    const forgetful = forNotes(async (found, client) => {
      await client.apply(copyOf(found));
      await client.apply({ ...copyOf(found), metadata: { name: 'copy-of-a' } });
    });
    expect(await broken(forgetful, options)).toEqual(['nothing-outlives-owner']);
    const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'a' }, spec: { ports: [{ port: 80 }] } };
    const ownsNothing = forNotes(async (_found, client) => void (await client.apply(service)));
    expect(await broken(ownsNothing, options)).toEqual(['nothing-outlives-owner']);
  });

  test('holds for what is shared, owned or orphaned', async () => {
    expect(await broken(unowned('settings', { colour: 'red' }), DELETE)).toEqual([]);
    expect(await outcome(sound, DELETE)).toMatchObject({ verdict: 'pass', exercised: { 'nothing-outlives-owner': 1 } });
    expect(await broken(sound, { ...ONCE, steps: ['delete note/a --cascade=orphan'] })).toEqual([]);
  });
});

describe('history is no finding:', () => {
  test('a child that is named after the generation', async () => {
    const named = forNotes(async (found, client) => {
      const copy = copyOf(found);
      copy.metadata.name = `g${found.metadata.generation}`;
      await client.apply(copy);
      for (const each of await client.list('ConfigMap', { owner: found }))
        if (each.metadata.name !== copy.metadata.name) await client.delete(each);
    });
    expect(await broken(named, EDIT)).toEqual([]);
  });

  test('a child that is kept while the status has an error', async () => {
    const refusing = forNotes(async (found, client) => {
      if (found.spec.text === 'two') await client.patchStatus(found, { status: { lastError: 'no twos' } });
      else await client.apply(copyOf(found));
    });
    expect(await broken(refusing, EDIT)).toEqual([]);
  });

  test('a child that is kept for a spec which the controller passes over', async () => {
    const strict = forNotes(async (found, client) => {
      if (found.spec.text === 'one') await client.apply(copyOf(found));
    });
    const { verdict, report } = await outcome(strict, { faults: ['resource-edit'], runs: 6 });
    expect([verdict, report]).toEqual(['pass', expect.stringContaining('edits-accepted')]);
  });

  test('the wording of a status, unless its figures differ', async () => {
    const telling = (words: string[]) =>
      forNotes(async (found, client) => {
        if (found.status) return;
        const message = words[(await client.live.get('ConfigMap', found.metadata)) ? 1 : 0];
        await client.apply(copyOf(found));
        await client.patchStatus(found, { status: { phase: 'Ready', message } });
      });
    const options = { faults: ['reply-lost'], runs: 6 };
    expect(await broken(telling(['created', 'updated']), options)).toEqual([]);
    expect(await broken(telling(['1 made', '0 made']), options)).toEqual(['same-end-state']);
  });
});

test('a controller with no custom resource has the data that it copies edited and deleted', async () => {
  const objects = [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'site' }, data: { a: 'b' } }];
  const copier = (updates: 'never' | 'wrongly' | 'rightly') =>
    defineController({
      for: 'ConfigMap',
      async reconcile({ name }, client) {
        if (name.startsWith('copy-')) return;
        const copy = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: `copy-${name}` } };
        const source = await client.get<any>('ConfigMap', { name });
        if (!source) await client.delete(copy);
        else if (updates === 'rightly' || !(await client.live.get('ConfigMap', copy.metadata)))
          await client.apply({ ...copy, data: source.data });
        else if (updates === 'wrongly') await client.patch(copy, { metadata: { labels: { seen: 'yes' } } });
      },
    });
  const options = { files: undefined, objects, faults: ['resource-edit', 'resource-delete'], runs: 6 };
  expect(await broken(copier('wrongly'), options)).toEqual(['children-match-spec']);
  expect(await outcome(copier('never'), options)).toMatchObject({
    verdict: 'pass',
    report: expect.stringContaining('copies-follow'),
  });
  const { verdict, exercised } = await outcome(copier('rightly'), options);
  expect([verdict, exercised['nothing-outlives-owner'] > 0]).toEqual(['pass', true]);
});

test('same-end-state tells both runs, and blames the undisturbed one for a status that only a restart mends', async () => {
  const late = forNotes(
    async (found, client) => {
      if (client.state.has(found.metadata.name)) return;
      client.state.add(found.metadata.name);
      await client.patchStatus(found, { status: { ready: found.status !== undefined } });
    },
    { state: () => new Set() },
  );
  const { report } = await outcome(late, { faults: ['restart'], failFast: true });
  expect(report).toMatch(/This run: .*restarts[^]*The undisturbed run: [^]*The undisturbed run looks wrong/);
  expect(report).not.toContain('ignore');
});
