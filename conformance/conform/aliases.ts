// Generated parts of names differ between any two clusters. Each gets an alias that does not: `#2` stands for the
// second template hash, or the second scheduled time, that its owner came up with.
import { type ApiObject, makeKey } from '../../model/objects/meta.ts';

const SCHEDULED_TIME = /-\d{8,10}$/;

/** The name, made of an owner's name and a generated suffix, that this object has or points to. */
function generatedName({ kind, metadata }: ApiObject): string | undefined {
  const owner = metadata.ownerReferences?.find(({ controller }) => controller);
  if (!owner) return undefined;
  if (kind === 'ControllerRevision' || owner.kind === 'Deployment' || owner.kind === 'CronJob') {
    return owner.kind !== 'CronJob' || SCHEDULED_TIME.test(metadata.name) ? metadata.name : undefined;
  }
  // Each kind has its own watch, so a pod can be seen before its owner.
  const hash = metadata.labels?.['pod-template-hash'];
  const isGenerated = owner.kind === 'Job' ? SCHEDULED_TIME.test(owner.name) : hash && owner.name.endsWith(`-${hash}`);
  return isGenerated ? owner.name : undefined;
}

export class Aliases {
  /** By suffix for a hash, and by `owner-suffix` too, since CronJobs share their times. */
  private readonly known: Map<string, string>;
  private readonly counts: Map<string, number>;

  constructor(from?: Aliases) {
    this.known = new Map(from?.known);
    this.counts = new Map(from?.counts);
  }

  learn(object: ApiObject): void {
    const name = generatedName(object);
    if (name === undefined || this.known.has(name)) return;
    const dash = name.lastIndexOf('-');
    const owner = name.slice(0, dash);
    const suffix = name.slice(dash + 1);
    const count = (this.counts.get(owner) ?? 0) + 1;
    this.counts.set(owner, count);
    this.known.set(name, `#${count}`);
    if (!this.known.has(suffix)) this.known.set(suffix, `#${count}`);
  }

  /** A name or a label's value, with the aliases in it. */
  apply(text: string): string {
    return text.replace(
      /[^-]+/g,
      (word, at: number) => this.known.get(text.slice(0, at) + word) ?? this.known.get(word) ?? word,
    );
  }

  /** `web-#1-*` for any pod of a Deployment's first ReplicaSet. */
  nameOf(object: ApiObject): string {
    const { namespace, name, generateName } = object.metadata;
    const stem = generateName && !hasOrdinal(object) ? `${this.apply(generateName)}*` : this.apply(name);
    return namespace === 'default' ? stem : makeKey(namespace, stem);
  }
}

/** A StatefulSet's pod has a `generateName` too, but its name is not generated. */
function hasOrdinal({ metadata }: ApiObject): boolean {
  return metadata.labels?.['statefulset.kubernetes.io/pod-name'] !== undefined;
}
