// The name server in a child's network. What the model serves is on loopback, and no other name exists.

const HEADER_SIZE = 12;
const TYPE_A = 1;
/** A response, with authority, from a server that recurses. */
const RESPONSE = 0x8580;
const NO_SUCH_NAME = 3;
/** The name of the question, type A, class IN, not to be cached, and 4 bytes of address. */
const LOOPBACK = [0xc0, HEADER_SIZE, 0, TYPE_A, 0, 1, 0, 0, 0, 0, 0, 4, 127, 0, 0, 1];

/** Undefined for what is no DNS query. */
export function answerQuery(query: Buffer, exists: (name: string) => boolean): Buffer | undefined {
  const labels: string[] = [];
  let at = HEADER_SIZE;
  for (let length; (length = query[at++]); at += length) labels.push(query.toString('latin1', at, at + length));
  if (at + 4 > query.length) return undefined;
  const isKnown = exists(labels.join('.').toLowerCase());
  const hasAddress = isKnown && query.readUInt16BE(at) === TYPE_A;
  const answer = Buffer.from([...query.subarray(0, at + 4), ...(hasAddress ? LOOPBACK : [])]);
  // The flags, and how many questions, answers and records of two more sorts follow.
  const header = [RESPONSE | (isKnown ? 0 : NO_SUCH_NAME), 1, Number(hasAddress), 0, 0];
  header.forEach((value, index) => answer.writeUInt16BE(value, 2 + 2 * index));
  return answer;
}
