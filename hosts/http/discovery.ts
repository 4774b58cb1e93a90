// What a server says about itself.
import { apiGroup } from '../../model/objects/kinds.ts';
import type { HttpResponse, ServedKinds } from './http.ts';

const VERBS = ['create', 'delete', 'deletecollection', 'get', 'list', 'patch', 'update', 'watch'];

/** Every API version under which each kind is served. */
function servings(kinds: ServedKinds): { groupVersion: string; resource: object }[] {
  return [...kinds.values()].flatMap((info) => {
    const { kind, plural, namespaced, shortNames, apiVersion } = info;
    const resource = { name: plural, singularName: kind.toLowerCase(), namespaced, kind, verbs: VERBS, shortNames };
    const versions = (info as { versions?: readonly { name: string; served?: boolean }[] }).versions;
    const served = versions?.filter((each) => each.served).map(({ name }) => `${apiGroup(apiVersion)}/${name}`);
    return (served ?? [apiVersion]).map((groupVersion) => ({ groupVersion, resource }));
  });
}

function groupOf(name: string, groupVersions: readonly string[]): object {
  const versions = groupVersions
    .filter((groupVersion) => apiGroup(groupVersion) === name)
    .map((groupVersion) => ({ groupVersion, version: groupVersion.slice(name.length + 1) }));
  return { name, versions, preferredVersion: versions[0] };
}

/** The answer to a GET of `path`, unless that names a resource or nothing. */
export function discover(path: string, kinds: ServedKinds, release: string): HttpResponse | undefined {
  const [, root, rest = ''] = /^\/(\w+)\/?((?:[^/?]+(?:\/[^/?]+)?\/?)?)(?:\?.*)?$/.exec(path) ?? [];
  const name = rest.replace(/\/$/, '');
  const found = (body: unknown): HttpResponse => ({ code: 200, body });
  if (root === 'healthz' || root === 'livez' || root === 'readyz') return found('ok');
  if (root === 'version') {
    const [major, minor] = release.split('.');
    return found({ major, minor, gitVersion: `v${release}.0`, platform: 'linux/amd64' });
  }
  if (root === 'api' && name === '')
    return found({ kind: 'APIVersions', versions: ['v1'], serverAddressByClientCIDRs: [] });
  if (root !== 'apis' && !(root === 'api' && name === 'v1')) return undefined;

  const all = servings(kinds);
  const groupVersions = [...new Set(all.map(({ groupVersion }) => groupVersion))];
  const groups = [...new Set(groupVersions.map(apiGroup))].filter(Boolean);
  if (name === '')
    return found({
      kind: 'APIGroupList',
      apiVersion: 'v1',
      groups: groups.map((each) => groupOf(each, groupVersions)),
    });
  if (groups.includes(name)) return found({ kind: 'APIGroup', apiVersion: 'v1', ...groupOf(name, groupVersions) });
  const resources = all.filter(({ groupVersion }) => groupVersion === name).map(({ resource }) => resource);
  return resources.length > 0
    ? found({ kind: 'APIResourceList', apiVersion: 'v1', groupVersion: name, resources })
    : undefined;
}
