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

  /** The message without its place. */
  readonly reason: string;

  constructor(cause: string, place?: Place) {
    super(place ? `${formatPlace(place)}: ${cause}` : cause);
    this.place = place;
    this.reason = cause;
  }

  /** Each error that this one stands for. */
  get all(): readonly InputError[] {
    return [this];
  }
}

const MOST_LISTED = 50;

/** Several errors, one to a line. Its place is the first one's. */
class InputErrors extends InputError {
  private readonly errors: readonly InputError[];

  constructor(first: InputError, errors: readonly InputError[]) {
    super(first.reason, first.place);
    const more = errors.length > MOST_LISTED ? [`and ${errors.length - MOST_LISTED} more`] : [];
    this.message = [...errors.slice(0, MOST_LISTED).map(({ message }) => message), ...more].join('\n');
    this.errors = errors;
  }

  override get all(): readonly InputError[] {
    return this.errors;
  }
}

/** Throws the errors as one, if there are any. */
export function refuseAll(errors: readonly InputError[]): void {
  const all = errors.flatMap((error) => error.all);
  const [first] = all;
  if (first) throw all.length === 1 ? first : new InputErrors(first, all);
}

/** Adds what `action` refuses to `errors`, so that the user need not mend one error to learn of the next. */
export function noting<T>(errors: InputError[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    errors.push(error);
    return undefined;
  }
}
