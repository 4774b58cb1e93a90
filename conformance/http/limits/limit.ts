/** All of its patterns must match. It holds for the releases `from` one, and `before` another. */
export type Limit = Readonly<{ why: string; from?: number; before?: number; difference: RegExp }> &
  Readonly<Partial<Record<'request' | 'sent' | 'model' | 'real', RegExp>>>;

/** A create that is valid can still meet its namesake. */
export const TAKEN = /^code: (20[01]|409), really 422$/;
export const REFUSED = /^code: 422, really (20[01]|409)$/;
export const CODE = /^code: /;
