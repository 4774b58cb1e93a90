// A running 53-bit hash of plain data. API objects are hashed once each, without their resourceVersion, which is ranked.
import { hashText } from '../../model/objects/equality.ts';
import { type ApiObject, isApiObject } from '../../model/objects/meta.ts';

/** The end of a UID that the server made: how many objects it had created. */
const UID_COUNTER = /(?<=\b[0-9a-f]{8}-0000-4000-8000-)0000[0-9a-f]{8}/g;
const DIGITS = /^\d+$/;
const NUMBER = -1;
const END = -2;
const MAP = -3;
const SET = -4;
const ARRAY = -5;
const RECORD = -6;
const AGAIN = -7;
const OBJECT = -8;

/** The versions of one object that the hash under way has met. */
interface Family {
  round: number;
  readonly versions: number[];
}

interface Summary {
  readonly high: number;
  readonly low: number;
  readonly family: Family;
  readonly version: number;
}

function scramble(hash: number, word: number, factor: number): number {
  const mixed = Math.imul(hash ^ word, factor);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  return again ^ (again >>> 13);
}

const stirLow = (hash: number, word: number): number => scramble(hash, word, 0x9e3779b1);
const stirHigh = (hash: number, word: number): number => scramble(hash + 0x7f4a7c15, word, 0xc2b2ae35);
const join = (high: number, low: number): number => (high >>> 11) * 2 ** 32 + (low >>> 0);
const highOf = (value: number): number => Math.floor(value / 2 ** 32) | 0;

/** A hash of two whole numbers of up to 53 bits. */
export function pair(a: number, b: number): number {
  const low = stirLow(stirLow(stirLow(stirLow(1, a | 0), highOf(a)), b | 0), highOf(b));
  return join(stirHigh(stirHigh(stirHigh(stirHigh(2, a | 0), highOf(a)), b | 0), highOf(b)), low);
}

export const mixText = (key: number, text: string): number =>
  pair(key, hashText(text) * 2 ** 21 + (hashText(text, 1) >>> 11));

export class Digest {
  private low = 0;
  private high = 0;
  private round = 0;
  private readonly dropsUidCounters: boolean;
  /** Each distinct text, function and other leaf has a number. It is odd for a text that could be a resourceVersion. */
  private readonly texts = new Map<string, number>();
  private readonly leaves = new Map<unknown, number>();
  private readonly hashes = new WeakMap<object, number>();
  private readonly summaries = new WeakMap<object, Summary>();
  private readonly families = new Map<number, Family>();
  private readonly seen = new Map<object, number>();
  private readonly objects: Summary[] = [];
  /** The resourceVersions met outside an object's metadata, as in a precondition. */
  private readonly looseVersions: number[] = [];

  constructor(dropsUidCounters: boolean) {
    this.dropsUidCounters = dropsUidCounters;
  }

  begin(): void {
    this.low = this.high = Number(this.dropsUidCounters);
    this.round++;
    this.seen.clear();
    this.objects.length = this.looseVersions.length = 0;
  }

  /** Of what was added so far, without the ranks. */
  get sum(): number {
    return join(this.high, this.low);
  }

  /** Adds each version's place among those of the same object that are still around, and gives the hash. */
  end(): number {
    for (const { family, version } of this.objects) {
      let rank = 0;
      for (const other of family.versions) if (other < version) rank++;
      this.word(rank);
    }
    for (const loose of this.looseVersions) this.word(this.objects.findIndex(({ version }) => version === loose));
    return this.sum;
  }

  /** As `end`, but each version counts as it is, so that the hash does not depend on what else is around. */
  endUnranked(): number {
    for (const { version } of this.objects) this.word(version);
    for (const loose of this.looseVersions) this.word(loose);
    return this.sum;
  }

  /** Whatever it is: order, sharing and unknown fields all count. */
  add(value: unknown): void {
    if (typeof value === 'string') {
      const number = this.text(value);
      if (number & 1) this.looseVersions.push(Number(value));
      this.word(number);
    } else if (typeof value === 'number' && Number.isSafeInteger(value)) {
      this.word(NUMBER);
      this.wide(value);
    } else if (typeof value !== 'object' || value === null) {
      this.word(this.leaf(value));
    } else if (Array.isArray(value)) {
      if (this.opens(ARRAY, value, value.length)) for (const inner of value) this.add(inner);
    } else if (value instanceof Map) {
      if (!this.opens(MAP, value, value.size)) return;
      for (const [key, inner] of value) {
        this.add(key);
        this.add(inner);
      }
    } else if (value instanceof Set) {
      if (this.opens(SET, value, value.size)) for (const inner of value) this.add(inner);
    } else if (isApiObject(value)) {
      this.object(value as ApiObject);
    } else if (this.opens(RECORD, value, 1)) {
      this.fields(value);
    }
  }

  object(object: ApiObject): void {
    const summary = this.summaries.get(object) ?? this.summarise(object);
    const { family, version } = summary;
    if (family.round !== this.round) {
      family.round = this.round;
      family.versions.length = 1;
      family.versions[0] = version;
    } else if (!family.versions.includes(version)) {
      family.versions.push(version);
    }
    this.objects.push(summary);
    this.word(OBJECT);
    this.word(summary.high);
    this.word(summary.low);
  }

  /** Every field but those in `except`, so that a new field tells states apart until someone says otherwise. */
  fields(record: object, except?: ReadonlySet<string>): void {
    this.word(RECORD);
    for (const field in record) {
      const value = (record as Record<string, unknown>)[field];
      if (value === undefined || except?.has(field)) continue;
      this.word(this.text(field));
      if (field === 'resourceVersion' && value) this.looseVersions.push(Number(value));
      else this.add(value);
    }
    this.word(END);
  }

  /** A map whose order means nothing. */
  unordered<V>(map: ReadonlyMap<string, V>, add: (value: V) => void): void {
    this.word(map.size);
    if (map.size === 0) return;
    for (const key of map.size > 1 ? [...map.keys()].sort() : map.keys()) {
      this.word(this.text(key));
      add(map.get(key) as V);
    }
  }

  /** A whole number of up to 32 bits, in a place where nothing else can stand. */
  word(word: number): void {
    this.low = stirLow(this.low, word);
    this.high = stirHigh(this.high, word);
  }

  /** Whether the contents are still to be added. */
  private opens(type: number, container: object, size: number): boolean {
    const place = size === 0 ? undefined : this.seen.get(container);
    this.word(place === undefined ? type : AGAIN);
    this.word(place ?? size);
    if (size === 0 || place !== undefined) return false;
    this.seen.set(container, this.seen.size);
    return true;
  }

  private wide(value: number): void {
    this.word(value | 0);
    this.word(highOf(value));
  }

  private leaf(value: unknown): number {
    let number = this.leaves.get(value);
    if (number === undefined) this.leaves.set(value, (number = 2 * this.leaves.size));
    return number;
  }

  private text(text: string): number {
    let number = this.texts.get(text);
    if (number === undefined) {
      number = this.leaf(this.dropsUidCounters ? text.replace(UID_COUNTER, '') : text) + Number(DIGITS.test(text));
      this.texts.set(text, number);
    }
    return number;
  }

  private summarise(object: ApiObject): Summary {
    const { metadata = {} as ApiObject['metadata'] } = object;
    const { resourceVersion } = metadata;
    const version = Number(resourceVersion) || 0;
    // An object that was never stored must not pass for the oldest version of one that was.
    const hash = pair(
      this.hashFields(object, 'metadata'),
      pair(this.hashFields(metadata, 'resourceVersion'), Math.sign(version)),
    );
    const identity = pair(this.hashOf(object.kind), pair(this.hashOf(metadata.namespace), this.hashOf(metadata.name)));
    let family = this.families.get(identity);
    if (!family) this.families.set(identity, (family = { round: 0, versions: [] }));
    const summary = { high: highOf(hash), low: hash | 0, family, version };
    this.summaries.set(object, summary);
    return summary;
  }

  /** Of a part of an API object, which never changes. The order of fields does not count. */
  hashOf(value: unknown): number {
    if (typeof value === 'string') return this.text(value);
    if (typeof value !== 'object' || value === null) return this.leaf(value);
    let hash = this.hashes.get(value);
    if (hash === undefined) this.hashes.set(value, (hash = this.hashFields(value)));
    return hash;
  }

  private hashFields(record: object, except?: string): number {
    let high = Array.isArray(record) ? ARRAY : RECORD;
    let low = 0;
    for (const field in record) {
      const inner = (record as Record<string, unknown>)[field];
      if (inner === undefined || field === except) continue;
      const name = this.text(field);
      const part = this.hashOf(inner);
      high = (high + stirHigh(stirHigh(stirHigh(2, name), part | 0), highOf(part))) | 0;
      low = (low + stirLow(stirLow(stirLow(1, name), part | 0), highOf(part))) | 0;
    }
    return join(high, low);
  }
}
