import type { PolicyChanges } from '../environment/policies.ts';

/** A historical bug or a what-if, as replaced policies. No component sees its id. */
export interface Defect {
  readonly id: string;
  readonly summary: string;
  /** A paragraph for `explain`. */
  readonly explanation: string;
  /** The property that it must break. Others may fail beside it. */
  readonly breaks: string;
  /** A link to the public report. A what-if has none. */
  readonly report?: string;
  /** Kubernetes 1.34 still has it. Otherwise one with a report is fixed, and one without is a what-if. */
  readonly open?: boolean;
  /** With the default seed and budget the search does not find it. A longer one does. */
  readonly missed?: boolean;
  readonly policies: PolicyChanges;
}
