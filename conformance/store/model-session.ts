// The model's API server, asked through the same mapping to HTTP as the real one.
import { replyFromHttp, toHttp } from '../../hosts/http/client.ts';
import { type ApiServerPolicies, restore } from '../../model/apiserver/server.ts';
import { watchFrom } from '../../model/apiserver/watch-from.ts';
import { kindsWith } from '../../model/objects/definitions.ts';
import { servedVersions } from '../../model/releases/api-versions.ts';
import { modelServer } from '../http/model-server.ts';
import { definitions } from './definitions.ts';
import type { Session } from './transcript.ts';

/** `broken` replaces policies, to show that the comparison can fail. */
export function modelSession(kubernetes: string, broken: Partial<ApiServerPolicies> = {}): Session {
  const { cluster, http } = modelServer(kubernetes, broken);
  const kinds = new Map(
    [...kindsWith(definitions)].map(([kind, info]) => [
      kind,
      { ...info, apiVersion: servedVersions(kubernetes, kind)[0] ?? info.apiVersion },
    ]),
  );
  for (const definition of definitions) restore(cluster, definition.kind, definition);
  const resourceVersion = String(cluster.store.revision);
  return {
    start: cluster.now,
    send: (request) => replyFromHttp(request, http(toHttp(request, kinds)), kinds),
    finish: (watches) =>
      watches.map(({ kind, filter }) => {
        const reply = watchFrom(cluster, kind, filter, resourceVersion);
        if (!reply.ok) throw new Error(reply.message);
        return reply.value;
      }),
  };
}
