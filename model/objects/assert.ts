// For what cannot happen. A failure here is a bug of the model, never of the input or of a user's controller.

export class ModelError extends Error {
  override readonly name = 'ModelError';
}

/** `claim` says what should have held. */
export function assert(condition: unknown, claim: string): asserts condition {
  if (!condition) throw new ModelError(`the model expected that ${claim}`);
}

/** A value that the types allow to be absent, and the model does not. `what` names it. */
export function present<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new ModelError(`the model expected ${what}`);
  return value;
}
