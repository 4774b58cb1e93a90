// Failures of Kubernetes as it is. Each has a small scenario in scenarios/stock/, which names its faults and its property.

export interface StockFailure {
  readonly id: string;
  /** `open`: upstream has a report of it and no fix. `unpromised`: Kubernetes is not meant to prevent it. */
  readonly status: 'open' | 'unpromised';
  /** One sentence of what goes wrong. */
  readonly summary: string;
  /** The property that it breaks. */
  readonly breaks: string;
  /** A link to the public report. */
  readonly report?: string;
}

export const stockFailures: readonly StockFailure[] = [];
