// What is created and never stored: access reviews, token requests and token reviews. No token is a credential.
import { invalid } from '../../model/apiserver/errors.ts';
import { all, at, type Errors, inRange, NONE, refuse, required } from '../../model/kinds/validation/errors.ts';
import type { Json } from '../../model/objects/edit.ts';
import { type ApiObject, makeKey } from '../../model/objects/meta.ts';
import { encode } from '../../model/objects/schema/encode.ts';
import { typeOfKind } from '../../model/objects/schema/types.ts';
import { ADMINISTRATOR } from '../../model/objects/tenancy.ts';
import { SECOND, toTimestamp } from '../../model/objects/time.ts';
import type { Attributes } from './backend.ts';
import type { HttpResponse } from './http.ts';
import { objectOf, typed } from './requests.ts';
import type { Serving } from './serving.ts';

interface Spec {
  readonly resourceAttributes?: Partial<Attributes>;
  readonly nonResourceAttributes?: Json;
  readonly user?: string;
  readonly groups?: readonly string[];
  readonly namespace?: string;
  readonly token?: string;
  readonly audiences?: readonly string[];
  readonly expirationSeconds?: number;
}

const ISSUER = 'https://kubernetes.default.svc';

function checkAccess({ resourceAttributes, nonResourceAttributes }: Spec): Errors {
  return refuse(
    !resourceAttributes === !nonResourceAttributes,
    'resourceAttributes',
    'exactly one of nonResourceAttributes or resourceAttributes must be specified',
  );
}

const checkSubject = (spec: Spec): Errors =>
  all(
    checkAccess(spec),
    refuse(!spec.user && !spec.groups?.length, 'user', 'at least one of user or group must be specified'),
  );

const part = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64url');

function claimsIn(token = ''): Readonly<{ sub?: string; exp?: number; aud?: string[] }> {
  try {
    const [, claims = '', signature] = token.split('.');
    return signature === 'unsigned' ? (JSON.parse(Buffer.from(claims, 'base64url').toString()) as object) : {};
  } catch {
    return {};
  }
}

interface Review {
  check?(spec: Spec): Errors;
  status(spec: Spec, serving: Serving): Json;
}

/** Other users' rights are not modelled. */
const REVIEWS: Readonly<Record<string, Review>> = {
  SelfSubjectAccessReview: {
    check: checkAccess,
    status: ({ resourceAttributes: asked }, { backend }) => ({
      allowed: !asked || (backend.allows?.({ verb: '', group: '', resource: '', ...asked }, true) ?? true),
    }),
  },
  SubjectAccessReview: { check: checkSubject, status: () => ({ allowed: true }) },
  LocalSubjectAccessReview: { check: checkSubject, status: () => ({ allowed: true }) },
  SelfSubjectRulesReview: {
    status: () => ({
      resourceRules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'] }],
      nonResourceRules: [{ verbs: ['*'], nonResourceURLs: ['*'] }],
    }),
  },
  SelfSubjectReview: { status: () => ({ userInfo: ADMINISTRATOR }) },
  TokenReview: {
    check: ({ token }) => at('token', required(token)),
    status({ token }, { backend }) {
      const { sub, exp = 0, aud } = claimsIn(token);
      if (!sub || exp * SECOND < backend.cluster.now) return { error: 'invalid bearer token' };
      const groups = ['system:serviceaccounts', `system:serviceaccounts:${sub.split(':')[2]}`, 'system:authenticated'];
      return { authenticated: true, user: { username: sub, groups }, audiences: aud };
    },
  },
  TokenRequest: {
    check: ({ expirationSeconds }) => at('expirationSeconds', inRange(expirationSeconds, 600, 2 ** 32)),
    status({ audiences: aud, expirationSeconds = 0 }, { backend, route }) {
      const iat = Math.floor(backend.cluster.now / SECOND);
      const claims = {
        aud,
        exp: iat + expirationSeconds,
        iat,
        iss: ISSUER,
        sub: `system:serviceaccount:${route.namespace}:${route.name}`,
      };
      return {
        token: `${part({ alg: 'none' })}.${part(claims)}.unsigned`,
        expirationTimestamp: toTimestamp(claims.exp * SECOND),
      };
    },
  },
};

/** Whether it was such a request, and so is taken care of. */
export function review(serving: Serving): boolean {
  const { http, route } = serving;
  const { resource, subresource, namespace, name = '' } = route;
  const kind = subresource === 'token' ? 'TokenRequest' : resource.id;
  const reviewer = REVIEWS[kind];
  if (!reviewer) return false;
  const sent = objectOf(http, route);
  const object = 'metadata' in sent ? typed(sent, typeOfKind(kind)) : sent;
  if (!('metadata' in object)) return (serving.refuse(object), true);

  let spec = object.spec as Spec | undefined;
  if (kind === 'TokenRequest')
    spec = { expirationSeconds: 3600, ...spec, audiences: spec?.audiences?.length ? spec.audiences : [ISSUER] };
  const errors = at('spec', reviewer.check?.(spec ?? {}) ?? NONE);
  const response = (): HttpResponse => {
    const status = reviewer.status(spec ?? {}, serving);
    const answer: ApiObject = { ...object, metadata: { ...object.metadata, name }, spec, status };
    return { code: 201, body: encode(answer, typeOfKind(kind), true) };
  };
  if (errors.length > 0) serving.refuse(invalid(`${kind}.${object.apiVersion.split('/')[0]}`, name, errors));
  else if (kind !== 'TokenRequest') serving.answer(response());
  else serving.ask({ request: { verb: 'get', kind: 'ServiceAccount', key: makeKey(namespace, name) } }, response);
  return true;
}
