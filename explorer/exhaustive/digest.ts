// A running 53-bit hash of plain data. API objects are hashed once each, without their resourceVersion, which is ranked.
import type { ApiObject } from '../../model/objects/meta.ts';

/** The end of a UID that the server made: how many objects it had created. */
const UID_COUNTER = /(?<=\b[0-9a-f]{8}-0000-4000-8000-)0000[0-9a-f]{8}/g;
const DIGITS = /^\d+$/;
const [NUMBER, END, MAP, SET, ARRAY, RECORD, AGAIN, OBJECT] = [-1, -2, -3, -4, -5, -6, -7, -8];

interface Summary {
  readonly hash: number;
  /** The same for all versions of one object. */
  readonly identity: number;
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

export class Digest {
  private low = 0;
  private high = 0;
  private readonly dropsUidCounters: boolean;
  /** Each distinct text, function and other leaf has a number. It is odd for a text that could be a resourceVersion. */
  private readonly texts = new Map<string, number>();
  private readonly leaves = new Map<unknown, number>();
  private readonly hashes = new WeakMap<object, number>();
  private readonly summaries = new WeakMap<object, Summary>();
  private readonly seen = new Map<object, number>();
  private readonly objects: Summary[] = [];
  /** The resourceVersions met outside an object's metadata, as in a precondition. */
  private readonly looseVersions: number[] = [];

  constructor(dropsUidCounters: boolean) {
    this.dropsUidCounters = dropsUidCounters;
  }

  begin(): void {
    this.low = this.high = Number(this.dropsUidCounters);
    this.seen.clear();
    this.objects.length = this.looseVersions.length = 0;
  }

  /** Of what was added so far, without the ranks. */
  get sum(): number {
    return join(this.high, this.low);
  }

  /** Adds each version's place among those of the same object that are still around, and gives the hash. */
  end(): number {
    const versions = new Map<number, number[]>();
    for (const { identity, version } of this.objects) {
      const known = versions.get(identity);
      if (!known) versions.set(identity, [version]);
      else if (!known.includes(version)) known.push(version);
    }
    for (const { identity, version } of this.objects) {
      let rank = 0;
      for (const other of versions.get(identity) ?? []) if (other < version) rank++;
      this.word(rank);
    }
    for (const loose of this.looseVersions) this.word(this.objects.findIndex(({ version }) => version === loose));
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
    } else if ('apiVersion' in value && 'metadata' in value) {
      const summary = this.summaries.get(value) ?? this.summarise(value as ApiObject);
      this.objects.push(summary);
      this.word(OBJECT);
      this.wide(summary.hash);
    } else {
      this.container(value);
    }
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
    for (const key of map.size > 1 ? [...map.keys()].sort() : map.keys()) {
      this.word(this.text(key));
      add(map.get(key) as V);
    }
    this.word(END);
  }

  private container(value: object): void {
    const place = this.seen.get(value);
    if (place !== undefined) {
      this.word(AGAIN);
      return this.word(place);
    }
    this.seen.set(value, this.seen.size);
    if (value instanceof Map) {
      this.word(MAP);
      for (const [key, inner] of value) {
        this.add(key);
        this.add(inner);
      }
    } else if (Array.isArray(value) || value instanceof Set) {
      this.word(Array.isArray(value) ? ARRAY : SET);
      for (const inner of value) this.add(inner);
    } else {
      this.fields(value);
    }
    this.word(END);
  }

  private word(word: number): void {
    this.low = stirLow(this.low, word);
    this.high = stirHigh(this.high, word);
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
    const { resourceVersion, ...metadata } = object.metadata ?? {};
    const summary = {
      hash: this.hashOf({ ...object, metadata }),
      identity: pair(this.hashOf(object.kind), pair(this.hashOf(metadata.namespace), this.hashOf(metadata.name))),
      version: Number(resourceVersion) || 0,
    };
    // An object that was never stored must not pass for the oldest version of one that was.
    if (!summary.version) summary.hash = pair(summary.hash, END);
    this.summaries.set(object, summary);
    return summary;
  }

  /** Of a part of an API object, which never changes. The order of fields does not count. */
  private hashOf(value: unknown): number {
    if (typeof value === 'string') return this.text(value);
    if (typeof value !== 'object' || value === null) return this.leaf(value);
    let hash = this.hashes.get(value);
    if (hash === undefined) {
      let [high, low] = [Array.isArray(value) ? ARRAY : RECORD, 0];
      for (const [field, inner] of Object.entries(value)) {
        if (inner === undefined) continue;
        const part = pair(this.text(field), this.hashOf(inner));
        high = (high + highOf(part)) | 0;
        low = (low + (part | 0)) | 0;
      }
      this.hashes.set(value, (hash = join(high << 11, low)));
    }
    return hash;
  }
}
