// Roles and their bindings. Upstream: pkg/apis/rbac. Leaves out that a writer must hold the rights which it grants.
import { fill, type Json, within, withinEach } from '../objects/edit.ts';
import type { ApiObject } from '../objects/meta.ts';
import type { LabelSelector } from '../objects/selectors.ts';
import type { KindDefinition } from './kind.ts';
import { all, among, at, cached, each, type Errors, NONE, refuse, required, some } from './validation/errors.ts';
import { isSame } from './validation/immutable.ts';
import { checkSelector } from './validation/metadata.ts';
import { dnsSubdomain, pathSegment } from './validation/names.ts';

const GROUP = 'rbac.authorization.k8s.io';

type Rule = Readonly<
  Partial<Record<'verbs' | 'apiGroups' | 'resources' | 'resourceNames' | 'nonResourceURLs', readonly string[]>>
>;
type Role = ApiObject &
  Readonly<{
    rules?: readonly Rule[];
    aggregationRule?: Readonly<{ clusterRoleSelectors?: readonly LabelSelector[] }>;
  }>;
type Reference = Readonly<{ apiGroup?: string; kind?: string; name?: string; namespace?: string }>;
type Binding = ApiObject & Readonly<{ roleRef?: Reference; subjects?: readonly Reference[] }>;

function checkRule({ verbs, apiGroups, resources, resourceNames, nonResourceURLs }: Rule, namespaced: boolean): Errors {
  if (!nonResourceURLs?.length)
    return all(at('verbs', some(verbs)), at('apiGroups', some(apiGroups)), at('resources', some(resources)));
  const isMixed = [apiGroups, resources, resourceNames].some((list) => list?.length);
  return all(
    at('verbs', some(verbs)),
    refuse(namespaced, 'nonResourceURLs', 'namespaced rules cannot apply to non-resource URLs'),
    refuse(isMixed, 'nonResourceURLs', 'rules cannot apply to both regular resources and non-resource URLs'),
  );
}

function role(kind: string, namespaced: boolean): KindDefinition<Role> {
  const checkRules = cached((rules: readonly Rule[]) => each(rules, (rule) => checkRule(rule, namespaced)));
  const checkAggregation = ({ clusterRoleSelectors: selectors }: NonNullable<Role['aggregationRule']>): Errors =>
    at('aggregationRule.clusterRoleSelectors', all(some(selectors), each(selectors, checkSelector)));
  return {
    kind,
    checkName: pathSegment,
    check: ({ rules, aggregationRule }) =>
      all(at('rules', checkRules(rules)), aggregationRule ? checkAggregation(aggregationRule) : NONE),
    createsOnUpdate: true,
  };
}

function checkSubject({ apiGroup = '', kind = '', name, namespace }: Reference, namespaced: boolean): Errors {
  const named = at('name', required(name));
  if (kind === 'User' || kind === 'Group') return all(named, at('apiGroup', among(apiGroup, GROUP)));
  if (kind !== 'ServiceAccount') return all(named, at('kind', among(kind, 'ServiceAccount', 'User', 'Group')));
  return all(
    named,
    at('name', dnsSubdomain(name)),
    refuse(apiGroup !== '', 'apiGroup', 'must be empty for a ServiceAccount'),
    namespaced ? NONE : at('namespace', required(namespace)),
  );
}

const subjectDefaults = (subject: Json): Json =>
  subject.kind === 'User' || subject.kind === 'Group' ? fill(subject, { apiGroup: GROUP }) : subject;

function binding(kind: string, ...roles: string[]): KindDefinition<Binding> {
  const check = ({ roleRef = { apiGroup: GROUP }, subjects }: Binding): Errors =>
    all(
      at('roleRef.apiGroup', among(roleRef.apiGroup, GROUP)),
      at('roleRef.kind', among(roleRef.kind ?? '', ...roles)),
      at('roleRef.name', all(required(roleRef.name), pathSegment(roleRef.name))),
      at(
        'subjects',
        each(subjects, (subject) => checkSubject(subject, roles.includes('Role'))),
      ),
    );
  return {
    kind,
    checkName: pathSegment,
    defaults: (object) =>
      withinEach(
        within(object, 'roleRef', (ref) => fill(ref, { apiGroup: GROUP })),
        'subjects',
        subjectDefaults,
      ),
    check,
    checkUpdate: (next, previous) =>
      all(check(next), refuse(!isSame('RoleRef', next.roleRef, previous.roleRef), 'roleRef', 'cannot change roleRef')),
    createsOnUpdate: true,
  };
}

export const roleKind = role('Role', true);
export const clusterRoleKind = role('ClusterRole', false);
export const roleBindingKind = binding('RoleBinding', 'Role', 'ClusterRole');
export const clusterRoleBindingKind = binding('ClusterRoleBinding', 'ClusterRole');
