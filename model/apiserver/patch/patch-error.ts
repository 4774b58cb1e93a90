/** A patch that is `malformed` is a bad request; any other is well formed but does not fit the object. */
export class PatchError extends Error {
  readonly malformed: boolean;

  constructor(message: string, malformed = false) {
    super(message);
    this.malformed = malformed;
  }
}
