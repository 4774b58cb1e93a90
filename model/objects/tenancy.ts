// Namespaces, and what governs their contents: quotas, limit ranges and service accounts.
import type { Condition, ObjectMeta } from './meta.ts';
import type { ResourceList } from './quantity.ts';
import type { Requirement } from './selectors.ts';

type Head<Kind> = Readonly<{ apiVersion: string; kind: Kind; metadata: ObjectMeta }>;

export type Namespace = Head<'Namespace'> &
  Readonly<{
    spec?: Readonly<{ finalizers?: readonly string[] }>;
    status?: Readonly<{ phase?: 'Active' | 'Terminating'; conditions?: readonly Condition[] }>;
  }>;

/** Every cluster has these. The model knows them without storing them, unless the input holds them. */
export const BUILT_IN_NAMESPACES: readonly string[] = ['default', 'kube-system', 'kube-public', 'kube-node-lease'];
export const IMMORTAL_NAMESPACES: readonly string[] = ['default', 'kube-system', 'kube-public'];
/** In a Namespace's `spec.finalizers`, until its contents are gone. */
/** What the labels that choose a namespace's Pod Security levels start with. */
export const POD_SECURITY = 'pod-security.kubernetes.io/';

export const NAMESPACE_FINALIZER = 'kubernetes';

export type ScopeRequirement = Readonly<{ scopeName: string } & Omit<Requirement, 'key'>>;

export type ResourceQuota = Head<'ResourceQuota'> &
  Readonly<{
    spec?: Readonly<{
      hard?: ResourceList;
      scopes?: readonly string[];
      scopeSelector?: Readonly<{ matchExpressions?: readonly ScopeRequirement[] }>;
    }>;
    status?: Readonly<{ hard?: ResourceList; used?: ResourceList }>;
  }>;

export const LIMIT_FIELDS = ['min', 'max', 'default', 'defaultRequest', 'maxLimitRequestRatio'] as const;
export type LimitRangeItem = Readonly<{ type: string } & Partial<Record<(typeof LIMIT_FIELDS)[number], ResourceList>>>;
export type LimitRange = Head<'LimitRange'> & Readonly<{ spec?: Readonly<{ limits?: readonly LimitRangeItem[] }> }>;

export type ServiceAccount = Head<'ServiceAccount'> & Readonly<{ secrets?: readonly Readonly<{ name?: string }>[] }>;

export const DEFAULT_ACCOUNT = 'default';

/** The model has no users. Where an object must name the one who asked, it is this one. */
export const ADMINISTRATOR = {
  username: 'kubeweave',
  uid: 'kubeweave',
  groups: ['system:masters', 'system:authenticated'],
};
