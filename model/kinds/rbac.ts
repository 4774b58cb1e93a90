// Roles and their bindings. Upstream: pkg/apis/rbac.
import type { KindDefinition } from './kind.ts';
import { pathSegment } from './validation/names.ts';

export const roleKind: KindDefinition = {
  kind: 'Role',
  checkName: pathSegment,
  createsOnUpdate: true,
};

export const clusterRoleKind: KindDefinition = {
  kind: 'ClusterRole',
  checkName: pathSegment,
  createsOnUpdate: true,
};

export const roleBindingKind: KindDefinition = {
  kind: 'RoleBinding',
  checkName: pathSegment,
  createsOnUpdate: true,
};

export const clusterRoleBindingKind: KindDefinition = {
  kind: 'ClusterRoleBinding',
  checkName: pathSegment,
  createsOnUpdate: true,
};
