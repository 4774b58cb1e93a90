import type { Guest } from './guest.ts';

/** The error for what a guest may not reach. The user is warned of it. */
export function refusal(guest: Guest, target: string): Error {
  if (!guest.fate) guest.system.refused(target);
  const message = `kubeweave refused ${target}: a checked controller can reach only the model. Mock the call.`;
  return Object.assign(new Error(message), { code: 'ECONNREFUSED' });
}
