// What the controllers of Services decide, beyond what their writes show.
import { getObject } from '../../model/apiserver/store.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { keyOf } from '../../model/objects/meta.ts';
import { nameOf, Weight, type Wording } from './remark.ts';
import { describeAddresses } from './service-news.ts';

export const serviceWording: Wording = {
  'endpoints-unchanged'({ cached }, { world }) {
    if (getObject(world.store, 'Endpoints', keyOf(cached)) === cached) return undefined;
    return {
      text: `writes nothing, as its stale copy of ${nameOf(cached)} already has ${describeAddresses(cached)}`,
      weight: Weight.minor,
      about: [idOf(cached)],
    };
  },
};
