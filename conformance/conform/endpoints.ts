// A Service's Endpoints and EndpointSlices, as they are compared: a line for each pod, without its address.
import { getObject, listObjects, type Store } from '../../model/apiserver/store.ts';
import { allObjects, type Scenario } from '../../model/environment/scenario.ts';
import { isKind } from '../../model/objects/kinds.ts';
import { type ApiObject, keyOf, makeKey } from '../../model/objects/meta.ts';
import { type EndpointAddress, type EndpointPort, SERVICE_NAME_LABEL } from '../../model/objects/service.ts';
import type { Aliases } from './aliases.ts';

export const ENDPOINT_KINDS = ['Endpoints', 'EndpointSlice'];

/** Releases before 1.33 lack it. */
const MANAGED_BY = 'endpoints.kubernetes.io/managed-by';

const portsOf = (ports: readonly EndpointPort[] | undefined): string | undefined =>
  ports
    ?.map(({ name = '', port, protocol }) => `${name}:${port}/${protocol}`)
    .sort()
    .join();

function lineOf(fields: Readonly<Record<string, unknown>>): string {
  return Object.entries(fields)
    .flatMap(([name, value]) => (value ? `${name}=${String(value)}` : []))
    .join(' ');
}

function headOf({ metadata: { labels = {}, ownerReferences } }: ApiObject, kubernetes: string): string {
  const shown = Object.entries(labels).filter(([key]) => key !== MANAGED_BY || kubernetes === '1.34');
  const owners = ownerReferences?.map(({ kind, name }) => `${kind}/${name}`).join();
  return lineOf({
    exists: true,
    owners,
    labels: shown
      .map((label) => label.join(':'))
      .sort()
      .join(),
  });
}

export function endpointState(store: Store, scenario: Scenario, aliases: Aliases): Record<string, string[]> {
  const state: Record<string, string[]> = {};
  const about = ({ targetRef, hostname, nodeName }: Omit<EndpointAddress, 'ip'>): object => {
    const pod = targetRef && getObject(store, 'Pod', makeKey(targetRef.namespace, targetRef.name));
    return { pod: pod ? aliases.nameOf(pod) : 'gone', hostname, node: nodeName };
  };
  const given = allObjects(scenario);
  for (const service of given.filter((object) => isKind(object, 'Service'))) {
    const { name, namespace } = service.metadata;
    const endpoints = getObject(store, 'Endpoints', keyOf(service));
    if (endpoints) {
      const lines = (endpoints.subsets ?? []).flatMap(({ addresses = [], notReadyAddresses = [], ports }) =>
        [...addresses, ...notReadyAddresses].map((each) =>
          lineOf({ ...about(each), ready: addresses.includes(each), ports: portsOf(ports) }),
        ),
      );
      state[`Endpoints/${aliases.nameOf(service)}`] = [headOf(endpoints, scenario.kubernetes), ...lines];
    }
    // 1.20 serves them in another version, without serving and terminating.
    const slices = scenario.kubernetes === '1.20' ? [] : listObjects(store, 'EndpointSlice');
    const lines = slices
      .filter(({ metadata }) => metadata.namespace === namespace && metadata.labels?.[SERVICE_NAME_LABEL] === name)
      .flatMap((slice) => [
        headOf(slice, scenario.kubernetes),
        ...(slice.endpoints ?? []).map((each) => {
          const { ready, serving, terminating } = each.conditions ?? {};
          return lineOf({ ...about(each), zone: each.zone, ready, serving, terminating, ports: portsOf(slice.ports) });
        }),
      ]);
    if (lines.length > 0) state[`EndpointSlice/${aliases.nameOf(service)}`] = lines;
  }
  return state;
}
