// A run that can be forked, and that tells which ties a step had.
import type { Property } from '../../invariants/property.ts';
import { type Action, openChoice } from '../../model/client/actions.ts';
import type { World } from '../../model/environment/world.ts';
import { fork } from '../../model/fork.ts';
import { applyWith } from '../../model/transitions.ts';
import { resumed, Run } from '../../run/run.ts';

export class Branch extends Run {
  /** Takes over the world of a run that has just booted. Its history and findings begin empty. */
  static from({ world, checked }: Run): Branch {
    return Branch.resume(world, resumed(checked));
  }

  private static resume(world: World, checked: readonly Property[]): Branch {
    // The properties have judged these already.
    world.facts = [];
    return new Branch(world, checked);
  }

  override fork(): Branch {
    return Branch.resume(fork(this.world), this.checked);
  }

  /** Forgets the steps so far, and what they showed. */
  cleared(): this {
    this.history.length = 0;
    this.findings.clear();
    this.exercised.clear();
    this.excused.clear();
    this.hits.clear();
    return this;
  }

  /** Takes an enabled step. If the action left a tie open, gives the ways to settle it that were not taken. */
  take(action: Action): Action[] {
    const choice = openChoice(action.choice);
    const taken = applyWith(this.world, action, choice);
    if (!taken) throw new RangeError(`not enabled: ${JSON.stringify(action)}`);
    this.afterStep(taken);
    if (action.choice !== undefined || !choice.options) return [];
    return choice.options.filter((option) => option !== taken.choice).map((option) => ({ ...taken, choice: option }));
  }
}
