// Keeps what the user's controller puts into Secrets out of all that leaves a run: findings, stories, pages and
// simulations. It works on data, before any format has escaped or wrapped it. The input's Secrets need none of this:
// the loader withholds their values.
import type { FactOf } from '../model/client/facts.ts';
import { isUserController } from '../model/client/user-controller.ts';
import { LAST_APPLIED } from '../model/environment/operations/apply.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import { memoize } from '../model/objects/memo.ts';
import { type Secret, WITHHELD } from '../model/objects/secret.ts';

const HIDDEN = '(hidden)';
/** A shorter value, such as a port or `true`, is hidden only in its Secret: elsewhere it is mostly something else. */
const SHORTEST = 6;
/** A line of a key or a certificate, or the beginning of any value, counts by itself from this length on. */
const SHORTEST_LINE = 20;
const CLIPPED_AFTER = 100;

/** Each way to spell a value that a run on this thread has seen. One run's message may quote another's value. */
const spellings = new Set<string>();
const learnt = new Set<string>();

function learn(encoded: string): void {
  if (learnt.has(encoded) || encoded === WITHHELD) return;
  learnt.add(encoded);
  const plain = Buffer.from(encoded, 'base64').toString().trim();
  if (plain.length < SHORTEST) return;
  const lines = plain.split(/\s*\n\s*/).filter((line) => line.length >= SHORTEST_LINE);
  const password = /:\/\/[^\s/:@]*:([^\s/@]+)@/.exec(plain)?.[1] ?? '';
  // The second is how it stands in JSON that is quoted as text.
  for (const each of [plain, JSON.stringify(plain).slice(1, -1), encoded.replace(/=+$/, ''), password, ...lines])
    if (each.length >= SHORTEST) spellings.add(each);
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

function learnFrom({ data, stringData }: Partial<Record<string, unknown>>): void {
  for (const encoded of stringsIn(data)) learn(encoded);
  for (const plain of stringsIn(stringData)) learn(Buffer.from(plain).toString('base64'));
}

/** From the request and not the store, since one that fails is the likeliest to be logged. */
export function noteSecrets({ actor, request }: FactOf<'request'>): void {
  if (request.kind !== 'Secret' || !isUserController(actor)) return;
  const body = 'object' in request ? request.object : 'patch' in request ? request.patch : undefined;
  if (!Array.isArray(body)) return learnFrom(body ?? {});
  for (const step of body as ({ path?: unknown; value?: unknown } | null)[])
    learnFrom({ [String(step?.path).split('/')[1] ?? '']: step?.value });
}

const textOf = memoize((scenario: Scenario) => JSON.stringify(scenario));

/** A text that was clipped, with or without a mark, may hold just the beginning of a value. */
function withoutValue(text: string, value: string, scenario: Scenario): string {
  const start = value.slice(0, SHORTEST);
  let hidden = text;
  for (let at = hidden.indexOf(start); at >= 0; at = hidden.indexOf(start, at + 1)) {
    let length = start.length;
    while (length < value.length && hidden[at + length] === value[length]) length++;
    const rest = hidden.slice(at + length);
    // Only a text that is long enough to have been clipped ends in the middle of a value.
    const isCut = rest.startsWith('…') || (at > CLIPPED_AFTER && /^\.?$/.test(rest));
    const isValue = isCut || length >= Math.min(value.length, SHORTEST_LINE);
    if (isValue && !textOf(scenario).includes(value.slice(0, length))) hidden = hidden.slice(0, at) + HIDDEN + rest;
  }
  return hidden;
}

function withoutValues(secret: Secret): Secret {
  const withheld = (values: Secret['data']): Secret['data'] =>
    values && Object.fromEntries(Object.keys(values).map((key) => [key, WITHHELD]));
  const { metadata, data, stringData } = secret;
  const { [LAST_APPLIED]: copy, ...annotations } = metadata.annotations ?? {};
  return {
    ...secret,
    metadata: copy === undefined ? metadata : { ...metadata, annotations },
    ...(data && { data: withheld(data) }),
    ...(stringData && { stringData: withheld(stringData) }),
  };
}

/**
 * A copy of plain data in which Secrets have no values, and no string holds one. Parts that were shared still are.
 * What the scenario spells out, such as a name, is no secret: every trace holds it.
 */
export function redact<T>(data: T, scenario: Scenario): T {
  if (learnt.size === 0) return data;
  const values = [...spellings].sort((a, b) => b.length - a.length);
  const hide = (text: string, value: string): string => withoutValue(text, value, scenario);
  const copies = new Map<object, unknown>();
  const visit = (value: unknown): unknown => {
    if (typeof value === 'string') return values.reduce(hide, value);
    if (typeof value !== 'object' || value === null || value instanceof Map || value instanceof Set) return value;
    if (!copies.has(value)) copies.set(value, Array.isArray(value) ? value.map(visit) : visitFields(value));
    return copies.get(value);
  };
  const visitFields = (object: Partial<Secret>): object => {
    const safe = object.kind === 'Secret' && object.metadata ? withoutValues(object as Secret) : object;
    return Object.fromEntries(Object.entries(safe).map(([field, inner]) => [field, visit(inner)]));
  };
  return visit(data) as T;
}
