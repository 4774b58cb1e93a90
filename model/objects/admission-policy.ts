// ValidatingAdmissionPolicies and their bindings.
import type { ApiObject } from './meta.ts';
import type { LabelSelector } from './selectors.ts';
import type { WebhookRule } from './webhook.ts';

export const POLICY = 'ValidatingAdmissionPolicy';
export const POLICY_BINDING = 'ValidatingAdmissionPolicyBinding';

export type NamedRule = WebhookRule & Readonly<{ resourceNames?: readonly string[] }>;

export type MatchResources = Readonly<{
  namespaceSelector?: LabelSelector;
  objectSelector?: LabelSelector;
  resourceRules?: readonly NamedRule[];
  excludeResourceRules?: readonly NamedRule[];
  matchPolicy?: 'Exact' | 'Equivalent';
}>;

export type NamedExpression = Readonly<{ name: string; expression: string }>;
export type Validation = Readonly<{
  expression: string;
  message?: string;
  messageExpression?: string;
  reason?: string;
}>;

export type PolicySpec = Readonly<{
  paramKind?: Readonly<{ apiVersion: string; kind: string }>;
  matchConstraints?: MatchResources;
  matchConditions?: readonly NamedExpression[];
  variables?: readonly NamedExpression[];
  validations?: readonly Validation[];
  auditAnnotations?: readonly object[];
  failurePolicy?: 'Fail' | 'Ignore';
}>;
export type AdmissionPolicy = ApiObject & Readonly<{ spec: PolicySpec }>;

export type ParamRef = Readonly<{
  name?: string;
  namespace?: string;
  selector?: LabelSelector;
  parameterNotFoundAction?: 'Allow' | 'Deny';
}>;
export type BindingSpec = Readonly<{
  policyName?: string;
  paramRef?: ParamRef;
  matchResources?: MatchResources;
  validationActions?: readonly string[];
}>;
export type PolicyBinding = ApiObject & Readonly<{ spec: BindingSpec }>;
