// Few inputs have a CEL rule or a pattern, and these take longer to load than a short check to run. The model cannot
// await, so they are required.
// eslint-disable-next-line no-restricted-imports
import { createRequire } from 'node:module';
import type * as Cel from '@marcbachmann/cel-js';
import type * as Addresses from 'ipaddr.js';
import type * as Re2 from 're2js';

function onDemand<T>(name: string): () => T {
  let loaded: T | undefined;
  return () => (loaded ??= createRequire(import.meta.url)(name) as T);
}

export const cel = onDemand<typeof Cel>('@marcbachmann/cel-js');
export const re2 = onDemand<typeof Re2>('re2js');
export const addresses = onDemand<typeof Addresses>('ipaddr.js');
