// The Secrets that controllers read. None holds a real credential: the loader withholds them, and the model makes none.
import type { ApiObject, Labels, ObjectMeta } from './meta.ts';

export type Secret = Readonly<{
  apiVersion: string;
  kind: 'Secret';
  metadata: ObjectMeta;
  type?: string;
  data?: Labels;
  stringData?: Labels;
  immutable?: boolean;
}>;

export const ACCOUNT_TOKEN = 'kubernetes.io/service-account-token';
export const ACCOUNT_NAME = 'kubernetes.io/service-account.name';
export const ACCOUNT_UID = 'kubernetes.io/service-account.uid';
export const BOOTSTRAP_TOKEN = 'bootstrap.kubernetes.io/token';

/** Stands for a credential, in base64 as `data` holds it. */
export const WITHHELD = btoa('withheld');

/** The keys that a Secret of a type must have. Basic authentication needs only one of its two. */
export const KEYS_OF_TYPE: ReadonlyMap<string, readonly string[]> = new Map([
  ['kubernetes.io/tls', ['tls.crt', 'tls.key']],
  ['kubernetes.io/dockercfg', ['.dockercfg']],
  ['kubernetes.io/dockerconfigjson', ['.dockerconfigjson']],
  ['kubernetes.io/basic-auth', ['username', 'password']],
  ['kubernetes.io/ssh-auth', ['ssh-privatekey']],
]);

export function toBase64(text: string): string {
  return btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(''));
}

export function isAccountToken(object: ApiObject): object is Secret {
  return object.kind === 'Secret' && (object as Secret).type === ACCOUNT_TOKEN;
}

export function isBootstrapToken(object: ApiObject): object is Secret {
  const { kind, type, metadata } = object as Secret;
  return kind === 'Secret' && type === BOOTSTRAP_TOKEN && metadata.namespace === 'kube-system';
}

/** Empty if it is absent or damaged. */
export function secretValue({ data, stringData }: Pick<Secret, 'data' | 'stringData'>, key: string): string {
  try {
    return stringData?.[key] ?? atob(data?.[key] ?? '');
  } catch {
    return '';
  }
}

/** The public half of a bootstrap token, as its Secret's name has it. */
export function tokenIdIn(name: string): string | undefined {
  return /^bootstrap-token-([a-z0-9]{6})$/.exec(name)?.[1];
}

/** Infinity if it never expires. A time that cannot be read counts as past. */
export function tokenExpiry(secret: Pick<Secret, 'data' | 'stringData'>): number {
  const text = secretValue(secret, 'expiration');
  if (text === '') return Infinity;
  return (/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/.test(text) && Date.parse(text)) || 0;
}
