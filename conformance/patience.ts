// Waiting for a real control plane, and asking it for what must not fail.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Request } from '../model/apiserver/requests.ts';
import type { Client } from './client.ts';

/** Both in milliseconds. */
type Patience = Readonly<{ timeout: number; poll: number }>;

export async function until(
  what: string,
  { timeout, poll }: Patience,
  holds: () => Promise<boolean> | boolean,
): Promise<void> {
  for (const deadline = Date.now() + timeout; !(await holds()); await sleep(poll))
    if (Date.now() > deadline) throw new Error(`waited ${timeout / 1000} s in vain for ${what}`);
}

export async function must(client: Client, request: Request): Promise<void> {
  const reply = await client.send(request);
  if (!reply.ok) throw new Error(`cannot ${request.verb} a ${request.kind}: ${reply.message}`);
}
