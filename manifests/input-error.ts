/** Where in the user's input something stands. For a flag, `file` is the flag. */
export interface Place {
  readonly file: string;
  readonly line?: number;
}

export function formatPlace({ file, line }: Place): string {
  return line === undefined ? file : `${file}:${line}`;
}

/** Bad input or usage. Its message is all that the user sees, with exit status 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
  /** Where the input is wrong, if that is one place. The message begins with it. */
  readonly place: Place | undefined;

  constructor(cause: string, place?: Place) {
    super(place ? `${formatPlace(place)}: ${cause}` : cause);
    this.place = place;
  }
}
