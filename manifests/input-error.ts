/** Where in the user's input something stands. For a flag, `file` is the flag. */
export interface Place {
  readonly file: string;
  readonly line?: number;
  /** The template that Helm's `# Source:` comment names, from the chart's name on. */
  readonly template?: string;
}

export function formatPlace({ file, line, template }: Place): string {
  const place = line === undefined ? file : `${file}:${line}`;
  const isElsewhere = template !== undefined && !file.replaceAll('\\', '/').endsWith(template.replace(/^[^/]*\//, ''));
  return isElsewhere ? `${place} (${template})` : place;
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
