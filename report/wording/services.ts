// What the controllers of Services decide, beyond what their writes show.
import { plural } from '../../invariants/wording.ts';
import { getObject } from '../../model/apiserver/store.ts';
import type { LoadBalancer, Route } from '../../model/client/cloud.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { type ApiObject, keyOf } from '../../model/objects/meta.ts';
import { nameOf, nameOfId, type Remark, Weight, type Wording } from './remark.ts';
import { describeAddresses } from './service-news.ts';

function cloudNews(previous: ApiObject | undefined, next: ApiObject | undefined): Remark {
  const resource = (next ?? previous) as LoadBalancer | Route;
  const { spec } = resource;
  const verb = !next ? 'deletes' : previous ? 'updates' : 'creates';
  if ('range' in spec) {
    const about = [idOf(resource), `Node/${spec.node}`];
    return { text: `${verb} the cloud's route for ${spec.range} to ${spec.node}`, weight: Weight.minor, about };
  }
  const service = `Service/${spec.service}`;
  const text = `${verb} the load balancer of ${nameOfId(service)}${next ? `, with ${plural(spec.nodes.length, 'node')}` : ''}`;
  return { text, weight: Weight.minor, about: [idOf(resource), service] };
}

export const serviceWording: Wording = {
  'cloud-changed': ({ previous, next }) => cloudNews(previous, next),
  'endpoints-unchanged'({ cached }, { world }) {
    if (getObject(world.store, 'Endpoints', keyOf(cached)) === cached) return undefined;
    return {
      text: `writes nothing, as its stale copy of ${nameOf(cached)} already has ${describeAddresses(cached)}`,
      weight: Weight.minor,
      about: [idOf(cached)],
    };
  },
};
