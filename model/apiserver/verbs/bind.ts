// The binding subresource. It checks neither that the node exists nor that the pod fits.
// Upstream: `BindingREST` in pkg/registry/core/pod/storage/storage.go.
import { type Condition, withCondition } from '../../objects/meta.ts';
import type { Pod } from '../../objects/pod.ts';
import { toTimestamp } from '../../objects/time.ts';
import { isPluginEnabled, refusalOfAction } from '../admission/index.ts';
import { podTopologyLabels, topologyLabelsOf } from '../admission/pod-topology-labels.ts';
import { conflict, notFound } from '../errors.ts';
import { type Reply, type Request, success } from '../requests.ts';
import type { ApiServer } from '../server.ts';
import { getObject } from '../store.ts';
import { write } from './write.ts';

function obstacle({ metadata, spec }: Pod): string | undefined {
  if (metadata.deletionTimestamp) return 'is being deleted, cannot be assigned to a host';
  if (spec.nodeName) return `is already assigned to node "${spec.nodeName}"`;
  return spec.schedulingGates ? 'has non-empty .spec.schedulingGates' : undefined;
}

export function bind(server: ApiServer, { key, node, uid }: Extract<Request, { verb: 'bind' }>): Reply {
  const pod = getObject(server.store, 'Pod', key);
  if (!pod) return notFound('Pod', key);
  const refusal = refusalOfAction(server, { verb: 'create', kind: 'Pod', subresource: 'binding' }, pod);
  if (refusal) return refusal;
  if (uid && uid !== pod.metadata.uid && server.config.policies.apiServer.bindChecksUid) {
    return conflict(
      'Pod',
      key,
      `Precondition failed: UID in precondition: ${uid}, UID in object meta: ${pod.metadata.uid}`,
    );
  }
  const cause = obstacle(pod);
  if (cause) return conflict('Pod', key, `pod ${pod.metadata.name} ${cause}`);

  const scheduled: Condition = { type: 'PodScheduled', status: 'True', lastTransitionTime: toTimestamp(server.now) };
  const status = { ...pod.status, conditions: withCondition(pod.status?.conditions, scheduled) };
  const topology = topologyLabelsOf(server, node);
  const isLabelled = topology && isPluginEnabled(server.config.settings, podTopologyLabels);
  const metadata = isLabelled ? { ...pod.metadata, labels: { ...pod.metadata.labels, ...topology } } : pod.metadata;
  return success(
    write(server.store, 'Pod', key, { ...pod, metadata, spec: { ...pod.spec, nodeName: node }, status }),
    201,
  );
}
