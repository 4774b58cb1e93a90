// Which real object plays which object of the model. Generated names differ, and so may a tie between nodes.
import type { Action } from '../../model/client/actions.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { COMPLETION_INDEX } from '../../model/objects/batch.ts';
import { isKind } from '../../model/objects/kinds.ts';
import { type ApiObject, controllerOf, keyOf, makeKey, splitKey } from '../../model/objects/meta.ts';
import { outline } from './outline.ts';

const same = (key: string): string => key;
const nodeOf = (object: ApiObject): string | undefined => (isKind(object, 'Pod') ? object.spec.nodeName : undefined);

/** What an object is, whatever it is called: its owner, and its place among that owner's objects. */
function role(object: ApiObject, real: (key: string) => string): string {
  const { kind, metadata } = object;
  const owner = controllerOf(object);
  if (!owner) return `${kind} ${metadata.namespace} ${metadata.generateName ?? metadata.name}`;
  const pod = isKind(object, 'Pod') ? object : undefined;
  const terms = pod?.spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const daemonNode = terms?.[0]?.matchFields?.[0]?.values?.[0];
  const place = [
    daemonNode && real(daemonNode),
    owner.kind === 'StatefulSet' && kind !== 'ControllerRevision' && metadata.name,
    metadata.annotations?.[COMPLETION_INDEX],
    metadata.annotations?.['deployment.kubernetes.io/revision'],
    (object as { revision?: number }).revision,
  ];
  return `${kind} ${real(makeKey(metadata.namespace, owner.name))} ${place.filter(Boolean).join()}`;
}

export class Names {
  /** From the model's key to the real one. A key that is not here is the same in both. */
  private readonly keys = new Map<string, string>();
  private readonly nodes: readonly string[];
  /** The model's nodes that the input names, or at which a fault was aimed. */
  private readonly named = new Set<string>();
  /** Those that have been given pods. */
  private readonly used = new Set<string>();

  constructor({ objects, operations }: Pick<Scenario, 'objects' | 'operations'>) {
    this.nodes = objects.filter(({ kind }) => kind === 'Node').map(keyOf);
    const mentions = JSON.stringify([objects.filter(({ kind }) => kind !== 'Node'), operations]);
    for (const node of this.nodes) if (mentions.includes(JSON.stringify(node))) this.named.add(node);
  }

  readonly real = (key: string): string => this.keys.get(key) ?? key;

  /** Also for `kubelet/NODE` and `kubectl/NODE`. */
  actor(actor: string): string {
    return actor.replace(/(?<=\/).+/, this.real);
  }

  /** The action in the real cluster's names. A node that it is aimed at can no longer trade places. */
  action<A extends Action>(action: A): A {
    const { actor, subject, choice } = action;
    if (subject !== undefined && this.nodes.includes(subject)) this.named.add(subject);
    const named = [...this.keys].find(([key]) => splitKey(key).name === choice)?.[1];
    return {
      ...action,
      actor: this.actor(actor),
      subject: subject && this.real(subject),
      choice: named ? splitKey(named).name : choice && this.real(choice),
    };
  }

  plays(real: ApiObject, model: ApiObject): boolean {
    return role(real, same) === role(model, this.real);
  }

  isCast(real: ApiObject): boolean {
    return [...this.keys.values()].includes(keyOf(real));
  }

  pair(model: ApiObject, real: ApiObject): void {
    this.keys.set(keyOf(model), keyOf(real));
  }

  /** Lets `real` play the model's `node`, unless either has a past. Returns whether it now does. */
  pairNodes(node: string, real: string): boolean {
    if (this.real(node) !== real) {
      if ([node, this.model(real)].some((each) => this.named.has(each) || this.used.has(each))) return false;
      this.trade(this.real(node), real);
    }
    this.used.add(node);
    return true;
  }

  /** Lets two real pods trade parts, and their nodes with them, if nothing tells either pair apart. `pods` are all. */
  tradePods(a: ApiObject, b: ApiObject, pods: readonly ApiObject[]): boolean {
    if (role(a, same) !== role(b, same) || outline(a) !== outline(b)) return false;
    const [from = '', to = ''] = [nodeOf(a), nodeOf(b)];
    if (from !== to) {
      const isAlone = (node: string): boolean => pods.filter((pod) => nodeOf(pod) === node).length === 1;
      if ([from, to].some((node) => this.named.has(this.model(node)) || !isAlone(node))) return false;
      this.trade(from, to);
    }
    this.trade(keyOf(a), keyOf(b));
    return true;
  }

  /** After both clusters ran freely. Owners come first in `model`. Returns whether the pods are placed alike. */
  pairAll(model: readonly ApiObject[], real: readonly ApiObject[]): boolean {
    const unpaired = new Set(real);
    const pairEach = (
      objects: readonly ApiObject[],
      fits: (own: ApiObject, other: ApiObject) => boolean,
    ): ApiObject[] =>
      objects.filter((own) => {
        const twins = [...unpaired].filter((other) => this.plays(other, own) && fits(own, other));
        const twin = twins.find((other) => keyOf(other) === this.real(keyOf(own))) ?? twins[0];
        if (twin && unpaired.delete(twin)) this.pair(own, twin);
        return !twin;
      });
    pairEach(
      model.filter(({ kind }) => kind !== 'Pod' && kind !== 'Node'),
      () => true,
    );
    const pods = model.filter(({ kind }) => kind === 'Pod');
    const load = (objects: readonly ApiObject[], node: string, rename: typeof same): string =>
      String(objects.flatMap((each) => (nodeOf(each) === node ? role(each, rename) : [])).sort());
    for (const node of this.nodes) {
      const wanted = load(pods, node, this.real);
      if (wanted === '') continue;
      [this.real(node), ...this.nodes].some(
        (other) => load(real, other, same) === wanted && this.pairNodes(node, other),
      );
    }
    const alike = (own: ApiObject, other: ApiObject): boolean => outline(own) === outline(other);
    const left = pairEach(
      pods,
      (own, other) => alike(own, other) && this.real(nodeOf(own) ?? '') === (nodeOf(other) ?? ''),
    );
    return pairEach(left, alike).length === left.length;
  }

  private model(real: string): string {
    return [...this.keys].find(([, each]) => each === real)?.[0] ?? real;
  }

  private trade(a: string, b: string): void {
    const first = this.model(a);
    const second = this.model(b);
    this.keys.set(first, b).set(second, a);
  }
}
