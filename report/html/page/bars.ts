// A node's bars: what the store, the scheduler and the kubelet each count, against what it can hold.
import { ABSENT, type Counter, COUNTERS, type NodeData, type PageData, type Tally, valueAt } from './data.ts';
import { type Child, classes, element, placed, titled } from './dom.ts';

const MEANINGS: Readonly<Record<Counter, string>> = {
  store: 'Pods that are bound to the node and not finished',
  scheduler: "Pods in the scheduler's cache, the assumed ones included",
  kubelet: 'Pods that the kubelet has admitted and not yet stopped',
};

/** A block is too narrow for a name when its pod asks for little, and a pod that asks for nothing has none. */
function podNames(tallies: readonly (Tally | undefined)[]): Child {
  const listed = COUNTERS.flatMap((counter, index) => {
    const pods = tallies[index]?.pods;
    return pods ? { counter, pods } : [];
  });
  const names = new Map(listed.flatMap(({ pods }) => pods.map(({ uid, name }) => [uid, name] as const)));
  const items = [...names].flatMap(([uid, name], index): Child[] => {
    const counting = listed.filter(({ pods }) => pods.some((pod) => pod.uid === uid)).map(({ counter }) => counter);
    const only = counting.length < listed.length && element('b', '', ` (only ${counting.join(' and ')})`);
    return [index > 0 && ', ', name, only];
  });
  return items.length > 0 && element('p', 'pods', ...items);
}

export function nodeBars({ tallies }: PageData, node: NodeData, step: number, resource: string): HTMLElement {
  const amountOf = (tally: Tally | undefined): readonly [number, string] => tally?.total[resource] ?? [0, '0'];
  const counted = (counter: Counter): Tally | undefined => tallies[valueAt(node.counts[counter], step) ?? ABSENT];
  const [room, roomText] = amountOf(tallies[valueAt(node.allocatable, step) ?? ABSENT]);
  const scale = Math.max(1, room, ...COUNTERS.map((counter) => amountOf(counted(counter))[0]));
  const truth = counted('store');
  const uids = (tally: Tally | undefined): string | undefined =>
    tally?.pods
      ?.map(({ uid }) => uid)
      .sort()
      .join();

  const blocks = (tally: Tally): HTMLElement[] => {
    const block = (amount: number, name: string, stray = false): HTMLElement =>
      titled(
        placed(element('span', classes({ block: true, stray }), element('bdi', '', name)), { share: amount / scale }),
        stray ? `${name}: the store does not count it here` : name,
      );
    const pods = (tally.pods ?? []).filter(({ requests }) => requests[resource]);
    const rest = pods.reduce((left, { requests }) => left - (requests[resource] ?? 0), amountOf(tally)[0]);
    return [
      ...pods.map(({ name, uid, requests }) =>
        block(
          requests[resource] ?? 0,
          name,
          truth?.pods?.every((pod) => pod.uid !== uid),
        ),
      ),
      ...(rest > 0 ? [tally.pods ? block(rest, 'no pod', true) : block(rest, `${tally.total.pods?.[1]} pods`)] : []),
    ];
  };

  const bar = (counter: Counter): Child[] => {
    const tally = counted(counter);
    const [amount, text] = amountOf(tally);
    const differs = tally && (amount !== amountOf(truth)[0] || uids(tally) !== uids(truth));
    const limit = scale > room && titled(placed(element('i', 'limit'), { share: room / scale }), 'allocatable');
    return [
      titled(element('span', 'counter', counter), MEANINGS[counter]),
      element('div', 'bar', ...(tally ? blocks(tally) : []), limit),
      element(
        'span',
        classes({ amount: true, differs, over: amount > room }),
        tally ? `${text} of ${roomText}${differs ? ', differs' : ''}` : 'not running',
      ),
    ];
  };
  const name = element('h3', '', node.name, element('small', '', valueAt(node.state, step) ?? ''));
  return element('div', 'node', name, ...COUNTERS.flatMap(bar), podNames(COUNTERS.map(counted)));
}
