// Turns batches of manifests into objects, and remembers where each was written.
import type { Unserved } from '../model/environment/scenario.ts';
import { idOf } from '../model/objects/kinds.ts';
import type { Place } from './input-error.ts';
import type { Notice } from './input.ts';
import type { Admission, Entry } from './objects/admit.ts';
import type { Annotator } from './objects/annotate.ts';
import { collect, scopeFinder } from './objects/collect.ts';
import { isPolicyDocument } from './objects/descheduler.ts';
import type { SeenValues } from './objects/secrets.ts';
import type { Manifest } from './reading/manifests.ts';

export class Intake {
  /** Where each object first stands in the input, by id. */
  readonly places = new Map<string, Place>();
  /** Every object so far, in the order of admission. */
  readonly entries: Entry[] = [];
  /** The manifests that the user's steps apply. */
  readonly laterManifests: Manifest[] = [];
  /** The objects that are written in an API version that the release does not serve. */
  readonly unserved: Unserved[] = [];
  private readonly isNamespaced: ReturnType<typeof scopeFinder>;
  private readonly annotator: Annotator;
  private readonly namespace: string;
  private readonly kubernetes: string;
  private readonly notices: Notice[];
  private readonly secrets: SeenValues = new Map();

  /** `all` must hold every definition of a custom kind, as those say which kinds have a namespace. */
  constructor(
    all: readonly Manifest[],
    { namespace, kubernetes, notices }: Pick<Admission, 'namespace' | 'kubernetes' | 'notices'>,
    annotator: Annotator,
  ) {
    this.annotator = annotator;
    this.isNamespaced = scopeFinder(all);
    this.namespace = namespace;
    this.kubernetes = kubernetes;
    this.notices = notices;
  }

  /** Objects that exist when the run starts. Those of a dump keep their uid and status. */
  admitExisting(batch: readonly Manifest[]): Entry[] {
    return this.admit(batch, this.namespace, true);
  }

  /** Objects that a step applies. */
  admitLater(batch: readonly Manifest[], namespace = this.namespace): Entry[] {
    for (const manifest of batch) this.laterManifests.push(manifest);
    return this.admit(batch, namespace, false);
  }

  private admit(batch: readonly Manifest[], namespace: string, restores: boolean): Entry[] {
    const { isNamespaced, kubernetes, notices, places } = this;
    const objects = batch.filter((manifest) => !isPolicyDocument(manifest));
    const read = collect(objects, { namespace, kubernetes, restores, isNamespaced, notices, secrets: this.secrets });
    const annotated = this.annotator.annotate(read.map(({ object }) => object));
    const entries = read.map((entry, index) => ({ ...entry, object: annotated[index] ?? entry.object }));
    for (const entry of entries) {
      const id = idOf(entry.object);
      if (!places.has(id)) places.set(id, entry.placeOf([]));
      this.entries.push(entry);
      if (entry.unservedVersion)
        this.unserved.push({ object: id, apiVersion: entry.unservedVersion, later: !restores });
    }
    return entries;
  }
}
