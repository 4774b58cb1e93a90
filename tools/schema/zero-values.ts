// Finds out what OpenAPI does not say: which zero values Go keeps, and what it writes for an absent field. A mutating
// webhook sees an object after it is decoded and before it is validated, so each kind is sent to one twice: with
// every scalar at zero, and with every scalar absent.
import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ControlPlane } from '../../conformance/control-plane.ts';
import { isRecord, type Json } from '../../model/objects/edit.ts';
import { zeroOf } from '../../model/objects/schema/decode.ts';
import type { FieldFacts, ResourceFacts } from '../../model/objects/schema/table.ts';
import type { Scalar } from '../../model/objects/schema/types.ts';
import type { Structs } from './openapi.ts';

const zeroOfScalar = (type: string): unknown => zeroOf({ shape: type as Scalar });

const HOOKS = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations';
const HOOK = 'schema.kubeweave.test';

type Sample = 'zeros' | 'structs' | 'nothing';

/** `nothing` is for the struct `bare`: all others have their structs and lists, so that it is reached. */
function sampleOf(structs: Structs, type: string, sample: Sample, bare?: string): unknown {
  const element = type.slice(0, -2);
  if (type.endsWith('[]')) return structs[element] && [sampleOf(structs, element, sample, bare)];
  const fields = structs[type];
  if (!fields) return sample === 'zeros' ? zeroOfScalar(type) : undefined;
  if (type === bare) return {};
  return Object.fromEntries(
    Object.entries(fields).map(([name, facts]) => [name, sampleOf(structs, facts.type, sample, bare)]),
  );
}

/** Calls `visit` with each struct in a value. */
function walk(structs: Structs, type: string, value: unknown, visit: (struct: string, value: Json) => void): void {
  if (Array.isArray(value)) for (const item of value) walk(structs, type.slice(0, -2), item, visit);
  const fields = structs[type];
  if (!fields || !isRecord(value)) return;
  visit(type, value);
  for (const [name, facts] of Object.entries(fields)) walk(structs, facts.type, value[name], visit);
}

/** Lends `use` a function that gives an object as the server decodes it. Every create is refused meanwhile. */
async function withWebhook(
  plane: ControlPlane,
  use: (decoded: (resource: ResourceFacts, body: unknown) => Promise<unknown>) => Promise<void>,
): Promise<void> {
  let seen: unknown;
  const server = createServer(plane.tls, (request, response) => {
    void json(request).then((body) => {
      const review = body as { request: { uid: string; object: unknown } };
      seen = review.request.object;
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify({ ...review, response: { uid: review.request.uid, allowed: false } }));
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const post = (path: string, body: unknown): Promise<unknown> =>
    plane.client.http({ method: 'POST', path, contentType: 'application/json', body });
  const webhook = {
    name: HOOK,
    clientConfig: {
      url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
      caBundle: btoa(plane.tls.cert),
    },
    rules: [{ operations: ['CREATE'], apiGroups: ['*'], apiVersions: ['*'], resources: ['*'] }],
    objectSelector: { matchLabels: { [HOOK]: '' } },
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
  };
  await post(HOOKS, { metadata: { name: HOOK }, webhooks: [webhook] });
  // The server learns of it through a watch.
  await sleep(3000);
  try {
    await use(async ({ apiVersion, kind, plural, namespaced }, body) => {
      seen = undefined;
      const metadata = { name: 'sample', labels: { [HOOK]: '' } };
      const path = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${namespaced ? '/namespaces/default' : ''}/${plural}`;
      await post(`${path}?dryRun=All`, { ...(body as Json), apiVersion, kind, metadata });
      // The probe has set these itself.
      return isRecord(seen) ? { ...seen, apiVersion: undefined, kind: undefined, metadata: undefined } : undefined;
    });
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

/** `structs` with `absent` and `pointer` as the server shows them. Where no webhook is asked, a zero counts as a value. */
export async function withZeroValues(
  plane: ControlPlane,
  resources: readonly ResourceFacts[],
  structs: Structs,
): Promise<Structs> {
  const seen: Record<Sample, Map<string, Json[]>> = { zeros: new Map(), structs: new Map(), nothing: new Map() };
  await withWebhook(plane, async (decoded) => {
    for (const resource of resources) {
      const root = resource.struct ?? resource.kind;
      const look = async (sample: Sample, bare?: string): Promise<void> =>
        walk(structs, root, await decoded(resource, sampleOf(structs, root, sample, bare)), (struct, value) => {
          if (struct === (bare ?? struct)) seen[sample].set(struct, [...(seen[sample].get(struct) ?? []), value]);
        });
      await look('zeros');
      await look('structs');
      for (const struct of seen.structs.keys()) if (!seen.nothing.has(struct)) await look('nothing', struct);
    }
  });

  function measured(struct: string, name: string, facts: FieldFacts): FieldFacts {
    const zero = zeroOfScalar(facts.type);
    const values = (sample: Sample): unknown[] => (seen[sample].get(struct) ?? []).map((each) => each[name]);
    const sent = values('zeros');
    const unsent = values('nothing');
    let { absent } = facts;
    if (unsent.includes(null)) absent = 'null';
    else if (zero !== undefined && unsent.includes(undefined)) absent = undefined;
    // OpenAPI gives these no default.
    else if (['quantity', 'intOrString'].includes(facts.type) && unsent.includes(zero)) absent = 'zero';
    const pointer = zero !== undefined && absent !== 'zero' && sent.every((value) => value === zero);
    return { ...facts, absent, pointer: pointer || undefined };
  }
  return Object.fromEntries(
    Object.entries(structs).map(([struct, fields]) => [
      struct,
      Object.fromEntries(Object.entries(fields).map(([name, facts]) => [name, measured(struct, name, facts)])),
    ]),
  );
}
