// Which objects of an input cannot do without which. It errs towards too many: any field that holds another object's
// name counts as a reference, so a new field needs no code here.
import { isKind, podTemplateOf } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { type LabelSelector, matchesSelector } from '../../model/objects/selectors.ts';

/** Fields whose text is the application's own, or is matched as labels. */
const FREE_TEXT =
  /^(value|args|command|data|stringData|binaryData|labels|selector|labelSelector|status|managedFields)$/;
const OUR_ANNOTATION = /^kubeweave\//;

function* textsIn(value: unknown, field?: string): Generator<string> {
  if (typeof value === 'string') yield value;
  if (typeof value !== 'object' || value === null) return;
  for (const [key, inner] of Object.entries(value)) {
    if (field !== 'annotations') yield* FREE_TEXT.test(key) ? [] : textsIn(inner, key);
    else if (OUR_ANNOTATION.test(key)) yield* String(inner).split(/[^\w.-]+/);
  }
}

/** The names and UIDs that an object may refer to. */
export function namesIn({ metadata, ...rest }: ApiObject): Set<string> {
  return new Set(textsIn({ ...rest, annotations: metadata.annotations }));
}

interface Selection {
  readonly selector: LabelSelector;
  readonly inAnyNamespace: boolean;
}

/** A workload's own selector, a budget's, a Service's, and those of affinity terms and spread constraints. */
function* selectionsIn(value: unknown): Generator<Selection> {
  if (typeof value !== 'object' || value === null) return;
  const inAnyNamespace = 'namespaces' in value || 'namespaceSelector' in value;
  for (const [key, inner] of Object.entries(value as Record<string, unknown>)) {
    if (key !== 'selector' && key !== 'labelSelector') yield* selectionsIn(inner);
    else if (typeof inner === 'object' && inner !== null) {
      const isLabelMap = Object.values(inner).some((each) => typeof each === 'string');
      yield { selector: (isLabelMap ? { matchLabels: inner } : inner) as LabelSelector, inAnyNamespace };
    }
  }
}

const isStorage = ({ kind }: ApiObject): boolean => kind === 'PersistentVolumeClaim' || kind === 'PersistentVolume';

export class References {
  private readonly needs = new Map<ApiObject, Set<ApiObject>>();
  private readonly claimed = new Set<ApiObject>();

  /** What no component acts on may be needed, and itself needs nothing. */
  constructor(objects: readonly ApiObject[], isInert: (object: ApiObject) => boolean) {
    const byName = new Map<string, ApiObject[]>();
    const byUid = new Map(objects.map((object) => [object.metadata.uid, object]));
    for (const object of objects) {
      this.needs.set(object, new Set());
      byName.set(object.metadata.name, [...(byName.get(object.metadata.name) ?? []), object]);
    }
    const templated = objects.filter((object) => podTemplateOf(object));
    for (const object of objects) {
      const { namespace, name, ownerReferences = [] } = object.metadata;
      for (const { uid } of ownerReferences) this.tie(object, byUid.get(uid));
      if (isInert(object)) continue;
      for (const other of [...namesIn(object)].flatMap((each) => byName.get(each) ?? [])) {
        if ([undefined, namespace].includes(other.metadata.namespace) || namespace === undefined)
          this.refer(object, other);
      }
      if (object.kind === 'Endpoints')
        for (const other of byName.get(name) ?? []) if (isKind(other, 'Service')) this.tie(object, other);
      for (const { selector, inAnyNamespace } of selectionsIn(object.spec)) {
        // A Service without a selector selects nothing.
        if (isKind(object, 'Service') && !selector.matchLabels) continue;
        for (const other of templated) {
          const isNear = inAnyNamespace || other.metadata.namespace === namespace;
          if (isNear && matchesSelector(selector, podTemplateOf(other)?.metadata?.labels)) this.tie(object, other);
        }
      }
    }
    for (const object of this.closure(templated)) if (isStorage(object)) this.claimed.add(object);
  }

  /** For a claim or a volume: whether some workload names it. The others are there for any to take. */
  isClaimed(object: ApiObject): boolean {
    return this.claimed.has(object);
  }

  /** The objects, and all that they cannot do without. */
  closure(objects: Iterable<ApiObject>): Set<ApiObject> {
    const found = new Set(objects);
    for (const object of found) for (const other of this.needs.get(object) ?? []) found.add(other);
    return found;
  }

  /** Two workloads that read one ConfigMap stay apart. Two that mount one claim do not, nor an autoscaler and its target. */
  private refer(object: ApiObject, other: ApiObject): void {
    const isTwoWay =
      isStorage(other) || (podTemplateOf(other) !== undefined && object.metadata.namespace !== undefined);
    if (isTwoWay) this.tie(object, other);
    else if (!podTemplateOf(other)) this.needs.get(object)?.add(other);
  }

  private tie(object: ApiObject, other: ApiObject | undefined): void {
    if (!other) return;
    this.needs.get(object)?.add(other);
    this.needs.get(other)?.add(object);
  }
}
