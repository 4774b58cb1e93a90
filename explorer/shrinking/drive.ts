// fast-check drives the edits: the failure goes in as an example, the Arbitrary's `shrink` only edits data, and the
// predicate replays.
import * as fc from 'fast-check';
import type { Candidate, Trials } from './trials.ts';

class Edits extends fc.Arbitrary<Candidate> {
  private readonly trials: Trials;
  private readonly candidates: Iterator<Candidate>;

  constructor(trials: Trials, candidates: Iterator<Candidate>) {
    super();
    this.trials = trials;
    this.candidates = candidates;
  }

  generate(): fc.Value<Candidate> {
    return new fc.Value(this.trials.best, undefined);
  }

  canShrinkWithoutContext(_value: unknown): _value is Candidate {
    return true;
  }

  /** There is one lazy sequence of candidates, so that a success does not send it back to the start. */
  shrink(): fc.Stream<fc.Value<Candidate>> {
    const { trials, candidates } = this;
    function* values(): Generator<fc.Value<Candidate>> {
      for (let next = candidates.next(); !next.done && trials.stepsLeft > 0; next = candidates.next())
        yield new fc.Value(next.value, undefined);
    }
    return fc.stream(values());
  }
}

export async function drive(trials: Trials, passes: (trials: Trials) => Iterator<Candidate>): Promise<void> {
  const example = trials.best;
  let crash: unknown;
  const property = fc.asyncProperty(new Edits(trials, passes(trials)), async (candidate) => {
    try {
      return candidate !== example && !(await trials.improves(candidate));
    } catch (error) {
      // fast-check takes an exception for a failing case. Here it is a fault in the model, and must not be lost.
      crash = error;
      trials.stepsLeft = 0;
      return true;
    }
  });
  await fc.check(property, { examples: [[example]], numRuns: 1, seed: 0 });
  if (crash) throw crash;
}
