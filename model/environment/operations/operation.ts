import type { ApiObject } from '../../objects/meta.ts';

/** One `--do` line or `--then` file, parsed. `line` is how the user wrote it. */
export type Operation = Readonly<
  { line: string } & (
    | { verb: 'wait'; duration: number }
    /** The next operation waits until nothing is due within 5 s. */
    | { verb: 'settle' }
    | { verb: 'apply'; objects: readonly ApiObject[] }
  )
>;

/** The objects that an operation can bring into the cluster. */
export function objectsOf(operation: Operation): readonly ApiObject[] {
  return 'objects' in operation ? operation.objects : [];
}
