// Whether a workload is stuck on an admission webhook that has no ready pod.
import { isPluginEnabled } from '../../model/apiserver/admission/index.ts';
import type { Attempt } from '../../model/apiserver/admission/plugin.ts';
import { isDown } from '../../model/apiserver/admission/webhook-backends.ts';
import { matchOf } from '../../model/apiserver/admission/webhook-match.ts';
import { mutatingWebhooks, validatingWebhooks } from '../../model/apiserver/admission/webhooks.ts';
import { getObject, listObjects } from '../../model/apiserver/store.ts';
import type { World } from '../../model/environment/world.ts';
import { idOf, podTemplateOf } from '../../model/objects/kinds.ts';
import { type ApiObject, isTerminating } from '../../model/objects/meta.ts';
import { isActive, isReady, type Pod } from '../../model/objects/pod.ts';
import { hasLabels } from '../../model/objects/selectors.ts';
import { serviceKeyOf, webhooksOf } from '../../model/objects/webhook.ts';
import { describeId } from '../wording.ts';
import type { Diagnosis } from '../workloads/rules.ts';

type Need = readonly [what: string, attempt: Attempt];

/** The requests that the workload's next ready pod would take. */
function needsOf({ kind }: ApiObject, pods: readonly Pod[]): Need[] {
  const stuck = pods.find((pod) => isActive(pod) && !isReady(pod));
  const status: Need = ['the status of its pods', { verb: 'update', kind: 'Pod', subresource: 'status' }];
  if (stuck?.spec.nodeName) return [status];
  if (stuck) return [['the binding of its pods', { verb: 'create', kind: 'Pod', subresource: 'binding' }]];
  const needs: Need[] = [['its new pods', { verb: 'create', kind: 'Pod' }]];
  if (pods.some(isTerminating)) needs.push(status, ['the removal of its old pods', { verb: 'delete', kind: 'Pod' }]);
  if (kind === 'Deployment')
    for (const verb of ['create', 'update'] as const) needs.push(['its ReplicaSets', { verb, kind: 'ReplicaSet' }]);
  return needs;
}

export function whyWebhookBlocks(world: World, workload: ApiObject, pods: readonly Pod[]): Diagnosis | undefined {
  if (world.backends.size === 0) return undefined;
  const { store, config } = world;
  const { namespace, name } = workload.metadata;
  const labels = podTemplateOf(workload)?.metadata?.labels;
  const object = { metadata: { name, namespace, labels } };
  const plugins = [mutatingWebhooks, validatingWebhooks].filter((plugin) => isPluginEnabled(config.settings, plugin));
  for (const configuration of plugins.flatMap(({ needs = '' }) => listObjects(store, needs))) {
    for (const [index, webhook] of webhooksOf(configuration).entries()) {
      if (webhook.failurePolicy === 'Ignore' || !isDown(world, webhook)) continue;
      const need = needsOf(workload, pods).find(
        ([, attempt]) => matchOf(store, webhook, { attempt, object }) === 'yes',
      );
      if (!need) continue;
      const key = serviceKeyOf(webhook) ?? '';
      const service = getObject(store, 'Service', key);
      const isOwn = service && service.metadata.namespace === namespace && hasLabels(service.spec.selector, labels);
      const slices = service ? listObjects(store, 'EndpointSlice', { owner: service.metadata.uid }) : [];
      const refusal = `the API server refuses ${need[0]}, because webhook ${webhook.name} fails closed and ${describeId(`Service/${key}`)} has no ready pod`;
      return {
        cause: isOwn ? 'webhook-blocks-itself' : 'webhook-down',
        message: isOwn ? `${refusal}. These are the pods that would serve it` : refusal,
        remedy: isOwn
          ? "Exempt the webhook's own pods with its namespaceSelector or objectSelector, or set failurePolicy: Ignore."
          : "Get the webhook's pods ready, narrow its rules and selectors, or set failurePolicy: Ignore.",
        site: { object: idOf(configuration), path: ['webhooks', index, 'failurePolicy'] },
        involved: [configuration, ...slices].map(idOf),
      };
    }
  }
  return undefined;
}
