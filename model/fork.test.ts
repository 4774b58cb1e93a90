import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { copy, fork } from './fork.ts';
import { boot, node, pod } from './testing.ts';

describe('a copy', () => {
  it('shares nothing that can change, whatever its fields are called', () => {
    const field = fc.constantFrom('watches', 'controllers', 'apiVersion', 'kind', 'metadata', 'seen', 'log');
    fc.assert(
      fc.property(fc.uniqueArray(field, { minLength: 1 }), (fields) => {
        const memory = Object.fromEntries(fields.map((name) => [name, new Map([['before', 1]])]));
        for (const map of Object.values(copy(memory))) map.set('after', 2);
        expect(Object.values(memory).map(({ size }) => size)).toEqual(fields.map(() => 1));
      }),
      { seed: 1 },
    );
  });

  it('keeps the methods of an instance', () => {
    class Counter {
      count = 0;
      add() {
        return ++this.count;
      }
    }
    const memory = { counter: new Counter(), since: new Date(5) };
    const twin = copy(memory);
    expect([twin.counter.add(), memory.counter.count, twin.since.getTime()]).toEqual([1, 0, 5]);
  });

  it('refuses what it cannot copy', () => {
    expect(() => copy({ seen: new WeakSet() })).toThrow('WeakSet');
  });

  it('shares API objects and components', () => {
    const object = pod('web');
    expect(copy({ object }).object).toBe(object);
    const world = boot([node('node-1'), object]);
    expect(fork(world).workQueues.get('scheduler')!.controller).toBe(world.workQueues.get('scheduler')!.controller);
  });
});
