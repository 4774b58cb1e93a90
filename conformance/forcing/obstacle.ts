/** Why the real cluster cannot be brought to take a step of the trace. The message is a clause. */
export class Obstacle extends Error {
  readonly step: number;
  /** A tie fell the other way, so another attempt may get past. */
  readonly byChance: boolean;

  constructor(step: number, reason: string, byChance = false) {
    super(reason);
    this.step = step;
    this.byChance = byChance;
  }
}
