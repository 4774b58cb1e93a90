// Short names in order of creation, in place of hashes and random suffixes, which any change to the model can alter.
import { type ApiObject, controllerOf } from '../../../model/objects/meta.ts';

const NAME = /[a-z0-9]+(?:-[a-z0-9]+)+/g;
const LETTERS = 26;

/** a to z, then aa. */
function letters(index: number): string {
  const last = String.fromCharCode('a'.charCodeAt(0) + (index % LETTERS));
  return index < LETTERS ? last : letters(Math.floor(index / LETTERS) - 1) + last;
}

export class Nicknames {
  private readonly short = new Map<string, string>();
  private readonly real = new Map<string, string>();
  /** By UID, the name of the workload at the top of an object's owners. */
  private readonly roots = new Map<string | undefined, string>();
  private readonly counts = new Map<string, number>();

  /** A Deployment's ReplicaSets become web-v1, web-v2, and its pods web-a, web-b. */
  learn(object: ApiObject): void {
    const { name, uid, generateName } = object.metadata;
    const owner = controllerOf(object);
    const root = (owner && this.roots.get(owner.uid)) ?? name;
    this.roots.set(uid, root);
    const hashed = ['ReplicaSet', 'ControllerRevision'].includes(object.kind);
    const random = generateName !== undefined && owner?.kind !== 'StatefulSet';
    if (!owner || !(hashed || random) || this.short.has(name)) return;
    const stem = hashed ? `${root}-v` : `${root}-`;
    const index = this.counts.get(stem) ?? 0;
    this.counts.set(stem, index + 1);
    const nickname = stem + (hashed ? index + 1 : letters(index));
    this.short.set(name, nickname);
    this.real.set(nickname, name);
  }

  shorten(text: string): string {
    return text.replace(NAME, (name) => this.short.get(name) ?? name);
  }

  expand(text: string): string {
    return text.replace(NAME, (name) => this.real.get(name) ?? name);
  }
}
