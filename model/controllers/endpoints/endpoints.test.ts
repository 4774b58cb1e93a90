import { describe, expect, it } from 'vitest';
import { search } from '../../../catalogue/testing.ts';
import { openChoice } from '../../client/actions.ts';
import { resync } from '../../client/informer.ts';
import { restartProcess } from '../../client/process.ts';
import { advance, commitRequest } from '../../client/sync.ts';
import { all, boot, node, pod, settle, workload } from '../../testing.ts';
import { create, edit, one, remove } from '../shared/testing.ts';

const service = (spec = {}, namespace = 'default') => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'web', namespace },
  spec: { selector: { app: 'web' }, ports: [{ port: 80 }], ...spec },
});
const web = (name, labels = {}) => pod(name, { labels: { app: 'web', ...labels }, nodeName: 'a' });

function start(objects, more = {}) {
  const world = boot([node('a'), ...objects], more);
  settle(world);
  return world;
}

const inEndpoints = (world) => one(world, 'Endpoints').subsets?.[0].addresses?.map(({ targetRef }) => targetRef.name);
const inSlices = (world) =>
  all(world, 'EndpointSlice').map(({ endpoints = [] }) => endpoints.map(({ targetRef }) => targetRef.name));

describe('the endpoint controllers', () => {
  it('select by every label, and only in the namespace', () => {
    const other = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'other' } };
    const elsewhere = web('far', { tier: 'front' });
    elsewhere.metadata.namespace = 'other';
    const selector = { app: 'web', tier: 'front' };
    const world = start([other, service({ selector }), web('both', { tier: 'front' }), web('one'), elsewhere]);
    expect([inEndpoints(world), inSlices(world)]).toEqual([['both'], [['both']]]);
  });

  it('find the pods that were there before the Service', () => {
    const world = start([service({ selector: undefined }), web('early')]);
    expect(all(world, 'Endpoints')).toEqual([]);
    edit(world, service(), { spec: { selector: { app: 'web' } } });
    settle(world);
    expect([inEndpoints(world), inSlices(world)]).toEqual([['early'], [['early']]]);
  });

  it('write nothing after a restart, and take no step for a pod without an address', () => {
    const world = start([service(), web('kept')]);
    restartProcess(world, 'controller-manager');
    expect(settle(world).filter(({ type }) => type === 'write')).toEqual([]);
    create(world, pod('waiting', { labels: { app: 'web' }, nodeSelector: { no: 'node' } }));
    settle(world, { hold: ['endpoints-controller', 'endpointslice-controller'] });
    expect(world.agenda.tasks).toEqual([]);
  });

  it('make again what someone deleted, and delete Endpoints whose Service went while they were down', () => {
    const world = start([service(), web('kept')]);
    for (const kind of ['Endpoints', 'EndpointSlice']) remove(world, one(world, kind));
    settle(world);
    expect([inEndpoints(world), inSlices(world)]).toEqual([['kept'], [['kept']]]);
    remove(world, service());
    restartProcess(world, 'controller-manager');
    settle(world);
    expect([all(world, 'Endpoints'), all(world, 'EndpointSlice')]).toEqual([[], []]);
  });

  it('lose a flap whose write timed out, until the resync, as 1.34 does', () => {
    const world = start([service(), web('kept')]);
    const hold = ['kubelet/a', 'controller-manager Endpoints'];
    const report = (status) =>
      edit(world, web('kept'), { status: { conditions: [{ type: 'Ready', status }] } }, 'status');
    report('False');
    settle(world, { hold: [...hold, 'endpoints-controller'] });
    const item = world.workQueues.get('endpoints-controller')!.items.get('default/web')!;
    advance(world, item, openChoice());
    commitRequest(world, item, openChoice(), 'reply-lost');
    advance(world, item, openChoice());
    report('True');
    settle(world, { hold });
    settle(world);
    expect([inEndpoints(world), inSlices(world)]).toEqual([undefined, [['kept']]]);
    resync(world, world.processes.get('controller-manager')!.informers.get('Service')!);
    settle(world);
    expect(inEndpoints(world)).toEqual(['kept']);
  });

  it('make no second slice while the cache lacks the first', () => {
    const slicesMade = (broken) => {
      const world = boot([node('a'), service(), web('kept')], {}, broken);
      settle(world, { hold: ['controller-manager EndpointSlice'], horizon: 0 });
      return all(world, 'EndpointSlice').length;
    };
    expect([slicesMade({}), slicesMade({ endpointSlices: { waitsForOwnWrites: false } })]).toEqual([1, 2]);
  });
});

it('endpoints-match-pods fires for slices whose controller trusts a stale cache', async () => {
  const broken = { endpointSlices: { waitsForOwnWrites: false } };
  const options = { broken, faults: ['pod-crash'], runs: 400, failFast: true };
  const [finding] = await search([node('a'), service(), workload('ReplicaSet', 'web')], options);
  expect(finding).toMatchObject({ property: 'endpoints-match-pods', cause: expect.stringMatching(/^EndpointSlice-/) });
});
