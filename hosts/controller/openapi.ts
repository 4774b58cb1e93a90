// The paths of OpenAPI 2, without schemas. Some clients, such as kubernetes-client, build their methods from them.
import { ALL_VERBS } from '../../model/objects/schema/table.ts';
import type { ServedKinds } from '../http/http.ts';
import { allResources, type Resource } from '../http/resources.ts';

type Methods = Readonly<Record<string, string>>;

/** The HTTP method of each verb. */
const ON_COLLECTION: Methods = { list: 'get', create: 'post', deletecollection: 'delete' };
const ON_OBJECT: Methods = { get: 'get', create: 'post', update: 'put', patch: 'patch', delete: 'delete' };

function operations(verbs: readonly string[], methods: Methods): object {
  return Object.fromEntries(
    verbs.flatMap((verb) => (methods[verb] ? [[methods[verb], { 'x-kubernetes-action': verb }]] : [])),
  );
}

function pathsOf({
  apiVersion,
  plural,
  namespaced,
  verbs = ALL_VERBS,
  subresources = {},
}: Resource): [string, object][] {
  const root = `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
  const collection = `${namespaced ? '/namespaces/{namespace}' : ''}/${plural}`;
  const object = `${collection}/{name}`;
  const watch = operations(verbs, { watch: 'get' });
  return [
    [`${root}/${plural}`, operations(verbs, { list: 'get' })],
    [`${root}${collection}`, operations(verbs, ON_COLLECTION)],
    [
      `${root}${object}`,
      operations(
        verbs.filter((verb) => verb !== 'create'),
        ON_OBJECT,
      ),
    ],
    ...[`/${plural}`, collection, object].map((path): [string, object] => [`${root}/watch${path}`, watch]),
    ...Object.entries(subresources).map(([name, own]): [string, object] => [
      `${root}${object}/${name}`,
      operations(own.verbs, ON_OBJECT),
    ]),
  ];
}

export function openApiV2(kinds: ServedKinds, release: string): object {
  const paths = Object.fromEntries([['/version/', { get: {} }], ...allResources(kinds, release).flatMap(pathsOf)]);
  return { swagger: '2.0', info: { title: 'Kubernetes', version: `v${release}.0` }, paths, definitions: {} };
}
