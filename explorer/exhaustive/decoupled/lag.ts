// How many events each of a process's watches has on their way. There is one object for each distinct list.
import { entry } from './values.ts';

export class Lag {
  readonly id: number;
  readonly counts: readonly number[];
  readonly isNone: boolean;
  private readonly all: Map<string, Lag>;
  private readonly neighbours: Lag[][];

  constructor(counts: readonly number[], all = new Map<string, Lag>()) {
    this.id = all.size;
    this.counts = counts;
    this.isNone = counts.every((count) => count === 0);
    this.all = all.set(counts.join(), this);
    this.neighbours = counts.map(() => []);
  }

  with(place: number, count: number): Lag {
    return ((this.neighbours[place] as Lag[])[count] ??= this.like(this.counts.with(place, count)));
  }

  like(counts: readonly number[]): Lag {
    return entry(this.all, counts.join(), () => new Lag(counts, this.all));
  }
}
