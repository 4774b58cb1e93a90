// Says which webhooks can never go down in the model.
import { workloadsBehind } from '../../model/apiserver/admission/webhook-backends.ts';
import { idOf } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { serviceKeyOf, webhooksOf } from '../../model/objects/webhook.ts';
import type { Place } from '../input-error.ts';
import type { Notice } from '../input.ts';

export function webhookNotices(objects: readonly ApiObject[], places: ReadonlyMap<string, Place>): Notice[] {
  return objects.flatMap((configuration) =>
    webhooksOf(configuration).flatMap((webhook): Notice[] => {
      const key = serviceKeyOf(webhook);
      if (workloadsBehind(key, objects).length > 0) return [];
      const why = key ? `Service ${key} and a workload behind it are not both in the input` : 'it is served from a URL';
      const place = places.get(idOf(configuration));
      return [
        {
          level: 'assumption',
          message: `webhook ${webhook.name} is assumed to be up, as ${why}`,
          ...(place && { place }),
        },
      ];
    }),
  );
}
