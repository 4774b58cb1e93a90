// Upstream: pkg/registry/core/namespace.
import { NAMESPACE_FINALIZER, type Namespace } from '../../objects/tenancy.ts';
import { withFields } from '../edit.ts';
import type { Strategy } from './strategy.ts';

function labelled(namespace: Namespace): Namespace {
  const { metadata } = namespace;
  const labels = withFields(metadata.labels ?? {}, { 'kubernetes.io/metadata.name': metadata.name });
  return withFields(namespace, { metadata: withFields(metadata, { labels }) });
}

export const namespaceStrategy: Strategy<Namespace> = {
  initialStatus: () => ({ phase: 'Active' }),
  prepareForCreate(namespace) {
    const finalizers = [...new Set([...(namespace.spec?.finalizers ?? []), NAMESPACE_FINALIZER])];
    return labelled({ ...namespace, spec: { finalizers } });
  },
  prepareForUpdate: (next, previous, subresource) =>
    labelled(subresource === 'finalize' ? next : withFields(next, { spec: previous.spec })),
  finalization: {
    begin: (namespace) => ({ ...namespace, status: { ...namespace.status, phase: 'Terminating' } }),
    isPending: ({ spec }) => !!spec?.finalizers?.length,
  },
};
