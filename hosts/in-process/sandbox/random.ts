// Random numbers and keys, which follow from the guest's seed.
import crypto from 'node:crypto';
import { type Callable, type Guest, patch } from './guest.ts';

function fill<T extends ArrayBufferView>(guest: Guest, view: T): T {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  for (let index = 0; index < bytes.length; index++) bytes[index] = guest.random() >>> 8;
  return view;
}

function uuid(guest: Guest): string {
  const hex = fill(guest, Buffer.alloc(15)).toString('hex');
  return hex.replace(/(.{8})(.{4})(.{3})(.{3})(.{12})/, '$1-$2-4$3-8$4-$5');
}

function fillRange(guest: Guest, [given, ...rest]: unknown[]): unknown {
  const view = ArrayBuffer.isView(given) ? given : new Uint8Array(given as ArrayBuffer);
  const unit = (view as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
  const [from = 0, size = view.byteLength - from] = rest
    .filter((each) => typeof each === 'number')
    .map((each) => each * unit);
  fill(guest, new Uint8Array(view.buffer, view.byteOffset + from, size));
  return given;
}

function answer(value: unknown, callback: unknown): unknown {
  return typeof callback === 'function' ? process.nextTick(callback, null, value) : value;
}

/** OpenSSL takes no seed. So a key is made once, and given to each guest that asks for it at the same draw. */
const keys = new Map<string, unknown>();

function keyFor<T>(guest: Guest, request: unknown[], make: () => T): T {
  const name = JSON.stringify([guest.random(), request]);
  if (!keys.has(name)) keys.set(name, make());
  return keys.get(name) as T;
}

function patchKeys(): void {
  for (const name of ['generateKeySync', 'generateKeyPairSync'])
    patch(crypto, name, (guest, values, original) => keyFor(guest, [name, values], original));
  patch(crypto, 'generateKey', (_guest, [type, options, callback]) =>
    answer(crypto.generateKeySync(type as 'aes', options as never), callback),
  );
  patch(crypto, 'generateKeyPair', (_guest, values) => {
    const { publicKey, privateKey } = Reflect.apply(crypto.generateKeyPairSync, crypto, values.slice(0, -1));
    process.nextTick(values.at(-1) as Callable, null, publicKey, privateKey);
  });
  patch(crypto.subtle, 'generateKey', (guest, values, original) =>
    keyFor(guest, values, original as () => Promise<unknown>).finally(guest.begin('generateKey')),
  );
}

export function patchRandom(): void {
  patchKeys();
  patch(Math, 'random', (guest) => guest.random() / 2 ** 32);
  for (const owner of [crypto, crypto.webcrypto]) patch(owner, 'randomUUID', uuid);
  patch(crypto.webcrypto, 'getRandomValues', (guest, [view]) => fill(guest, view as ArrayBufferView));
  patch(crypto, 'randomFillSync', fillRange);
  patch(crypto, 'randomFill', (guest, values) => answer(fillRange(guest, values), values.at(-1)));
  patch(crypto, 'randomBytes', (guest, [size, callback]) => answer(fill(guest, Buffer.alloc(Number(size))), callback));
  patch(crypto, 'randomInt', (guest, values) => {
    const [max = 1, min = 0] = values.filter((value) => typeof value === 'number').reverse();
    return answer(min + Math.floor((guest.random() / 2 ** 32) * (max - min)), values.at(-1));
  });
}
