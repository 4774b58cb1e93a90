// Upstream: pkg/registry/core/namespace.
import { withFields } from '../objects/edit.ts';
import { type Namespace, NAMESPACE_FINALIZER } from '../objects/tenancy.ts';
import { AGE } from './columns/cells.ts';
import { gap, type KindDefinition } from './kind.ts';
import { among, at, each, type Errors } from './validation/errors.ts';
import { dnsLabel, qualifiedName } from './validation/names.ts';

function labelled(namespace: Namespace): Namespace {
  const { metadata } = namespace;
  const labels = withFields(metadata.labels ?? {}, { 'kubernetes.io/metadata.name': metadata.name });
  return withFields(namespace, { metadata: withFields(metadata, { labels }) });
}

function checkNamespace({ spec }: Namespace): Errors {
  const checkFinalizer = (name: string): Errors =>
    name.includes('/') ? qualifiedName(name) : among(name, 'kubernetes', 'orphan', 'foregroundDeletion');
  return at('spec.finalizers', each(spec?.finalizers, checkFinalizer));
}

export const namespaceKind: KindDefinition<Namespace> = {
  kind: 'Namespace',
  checkName: dnsLabel,
  check: checkNamespace,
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
  returnedWhenDeleted: true,
  columns: { STATUS: ({ status }) => status?.phase, AGE },
  gaps: [gap('metadata labels pod-security.kubernetes.io/enforce', true, (level) => level !== 'privileged')],
};
