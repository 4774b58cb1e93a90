// What the model leaves out on purpose.
import { type Limit, TAKEN } from './limit.ts';

export const NOT_MODELLED: readonly Limit[] = [
  { why: 'A CEL expression is not compiled when it is stored', difference: TAKEN, real: /compilation failed/ },
  {
    why: "A definition's schema is not decoded: a keyword of the wrong type is a 422, and an unknown or empty one is kept",
    request:
      /^CustomResourceDefinition \w+ CustomResource(Validation\.openAPIV3Schema|Definition(Version\.schema|Spec\.versions))$/,
    difference:
      /^code: (422|409|200), really (400|500)$|^body\.spec\.versions\.\d\.schema.*, really nothing$|^body\.metadata\.generation/,
  },
  {
    why: 'A deleted definition goes at once, with no finalizer',
    request: /^CustomResourceDefinition delete/,
    difference: /^(body\.|about)/,
  },
  { why: 'A FlowSchema gets no condition', request: /^FlowSchema /, difference: /status\.conditions\S*: .*"Dangling"/ },
  {
    why: 'A FlowSchema gets no condition',
    request: /^FlowSchema (status|strategic \S+status$)/,
    difference: /^code: (200|422), really 500$/,
    real: /merge key/,
  },
  {
    why: "A definition's schema is not decoded: a keyword of the wrong type is a 422, and an unknown or empty one is kept",
    request: /^CustomResourceDefinition (json|merge|strategic) \S+\.(openAPIV3Schema|schema)$/,
    difference: TAKEN,
    real: /patch: Invalid value/,
  },
  {
    why: 'An apply in autoscaling/v1 merges its target, as one in v2 does',
    request: /^HorizontalPodAutoscaler apply autoscaling\.v1\./,
    difference: TAKEN,
    real: /scaleTargetRef/,
  },
  {
    why: 'A pod with no account has the default one, which the real server is started without',
    difference: TAKEN,
    real: /when serviceAccountName is not set/,
  },
  { why: "A ResourceClaim's status is not validated", request: /^ResourceClaim status /, difference: TAKEN },
  { why: 'Any claim may have admin access to devices', difference: TAKEN, real: /adminAccess: Forbidden/ },
  {
    why: 'Any address family is taken, as the cluster may have it',
    difference: TAKEN,
    real: /not configured (on (this )?cluster|for dual-stack)/,
  },
  {
    why: 'Any address is taken, as the cluster may have its range',
    difference: TAKEN,
    real: /failed to allocate IP .*(not in the valid range|does not match the current range)/,
  },
  {
    why: 'A full page has a `continue` only if another item is selected',
    request: /list .*limit=1/,
    difference: /^body\.metadata\.continue: nothing/,
  },
  {
    why: "A DaemonSet's metadata alone still has its template's generation",
    request: /^DaemonSet list /,
    difference: /annotations: \{"deprecated\.daemonset\.template\.generation":"1"\}, really nothing/,
  },
  {
    why: 'What autoscaling/v1 keeps in annotations is spelt as in v2',
    difference: /annotations\.autoscaling\.alpha\.kubernetes\.io\/[\w-]+: "/,
  },
];
