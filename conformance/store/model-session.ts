// The model's API server, asked through the same mapping to HTTP as the real one.
import { replyFromHttp, toHttp } from '../../hosts/http/client.ts';
import { replyToHttp, requestFromHttp } from '../../hosts/http/server.ts';
import { type ApiServerPolicies, apiServerPolicies, handle, restore } from '../../model/apiserver/server.ts';
import { createStore } from '../../model/apiserver/store.ts';
import { watchFrom } from '../../model/apiserver/watch-from.ts';
import { releaseNamed } from '../../model/releases/index.ts';
import { kindsWith } from '../../model/objects/definitions.ts';
import { nameToken } from '../../model/objects/equality.ts';
import { DEFAULT_START } from '../../model/objects/time.ts';
import { definitions } from './definitions.ts';
import type { Session } from './transcript.ts';

const kinds = kindsWith(definitions);

/** `broken` replaces policies, to show that the comparison can fail. */
export function modelSession(kubernetes: string, broken: Partial<ApiServerPolicies> = {}): Session {
  const release = releaseNamed(kubernetes);
  const apiServer = { ...apiServerPolicies, ...release.policies.apiServer, ...broken };
  const store = createStore();
  const server = { store, now: DEFAULT_START, config: { settings: release.settings, policies: { apiServer } } };
  for (const definition of definitions) restore(server, definition.kind, definition);
  const resourceVersion = String(store.revision);
  let names = 0;
  return {
    start: server.now,
    send(request) {
      const received = requestFromHttp(toHttp(request, kinds), kinds);
      if ('ok' in received) return received;
      if (received.verb === 'watch') throw new Error('a request was read as a watch');
      const reply = handle(server, received, (prefix) => prefix + nameToken(names++));
      return replyFromHttp(request, replyToHttp(received, reply, store, kinds), kinds);
    },
    finish: (watches) =>
      watches.map(({ kind, filter }) => {
        const reply = watchFrom(server, kind, filter, resourceVersion);
        if (!reply.ok) throw new Error(reply.message);
        return reply.value;
      }),
  };
}
