// Keeps one signature of the cluster-info ConfigMap for each bootstrap token that may sign.
// Upstream: pkg/controller/bootstrap/bootstrapsigner.go. A signature is a hash of the kubeconfig and the token's id.
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { watch } from '../../client/controller.ts';
import { deepEqual, hashText, nameToken } from '../../objects/equality.ts';
import { type ApiObject, keyOf, type Labels } from '../../objects/meta.ts';
import { isBootstrapToken, type Secret, secretValue, tokenExpiry, tokenIdIn } from '../../objects/secret.ts';
import type { ControllerDefinition } from '../definition.ts';

export const SIGNER = 'bootstrap-signer-controller';
export const CLUSTER_INFO = 'kube-public/cluster-info';
export const SIGNATURE_PREFIX = 'jws-kubeconfig-';

export type ConfigMap = ApiObject & Readonly<{ data?: Labels }>;

export const signerPolicies = {
  /** Whether the signature of a token that may no longer sign is removed. */
  dropsSignatures: true,
};

/** The id of a well-formed token that is meant for signing, expired or not. */
export function signingId(secret: Secret): string | undefined {
  const id = isBootstrapToken(secret) ? tokenIdIn(secret.metadata.name) : undefined;
  const signs = secretValue(secret, 'token-secret') !== '' && secretValue(secret, 'usage-bootstrap-signing') === 'true';
  return signs && id === secretValue(secret, 'token-id') ? id : undefined;
}

export const signatureOf = (kubeconfig: string, id: string): string => nameToken(hashText(`${id} ${kubeconfig}`));

export const bootstrapSigner: ControllerDefinition<Readonly<{ signer: typeof signerPolicies }>> = {
  name: SIGNER,
  aliases: ['bootstrapsigner'],
  summary: 'Signs the cluster-info ConfigMap with each bootstrap token that may sign.',
  omits: 'Cryptography, and so a change of only the secret half of a token. The 12-hour resync reaches it.',
  offByDefault: true,
  hasWork: ({ objects }) => objects.some((object) => object.kind === 'ConfigMap' && keyOf(object) === CLUSTER_INFO),
  create({ signer: policies }) {
    /** Nothing, if the signatures are right. */
    function signed(context: Context<unknown>): ConfigMap | undefined {
      const info: ConfigMap | undefined = context.get('ConfigMap', CLUSTER_INFO);
      const kubeconfig = info?.data?.kubeconfig;
      if (!info || kubeconfig === undefined) return undefined;
      const kept = Object.entries(info.data ?? {}).filter(
        ([key]) => !policies.dropsSignatures || !key.startsWith(SIGNATURE_PREFIX),
      );
      const data = Object.fromEntries(kept);
      for (const secret of context.list('Secret')) {
        const id = signingId(secret);
        if (id && tokenExpiry(secret) > context.now) data[SIGNATURE_PREFIX + id] = signatureOf(kubeconfig, id);
      }
      return deepEqual(data, info.data) ? undefined : { ...info, data };
    }
    function poke(object: ApiObject, context: Context<unknown>): void {
      if ((isBootstrapToken(object) || keyOf(object) === CLUSTER_INFO) && signed(context))
        context.enqueue(CLUSTER_INFO);
    }
    const update = (_previous: ApiObject, next: ApiObject, context: Context<unknown>): void => poke(next, context);
    return {
      name: SIGNER,
      memory: () => undefined,
      watches: [watch('ConfigMap', { add: poke, update }), watch('Secret', { add: poke, update, delete: poke })],
      *sync(_key, sync) {
        const next = sync.use(signed);
        // Upstream does not try again if this fails.
        if (next) yield* api.update(next);
      },
    };
  },
};
