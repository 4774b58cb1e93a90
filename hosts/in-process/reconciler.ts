// Runs a `defineController` as controller-runtime would, with as many workers as keys.
import { DEFAULT_RETRY } from '../../model/client/retries.ts';
import { kindOf } from '../../model/objects/kinds.ts';
import { type ApiObject, controllerOf, keyOf, makeKey, splitKey } from '../../model/objects/meta.ts';
import { copy, createClient } from './client.ts';
import { ApiError, type Client, type ControllerSpec, type ReconcileResult } from './define.ts';
import { resolveKind } from '../controller/kind-names.ts';
import type { CacheEvent, Link, Reconciler } from '../host.ts';
import type { Launch } from './programs.ts';
import { kindsServedBy } from '../controller/server.ts';

const TURN = 'reconcile ';

export function cachedKinds(spec: ControllerSpec<unknown>): string[] {
  return [spec.for, ...(spec.owns ?? []), ...(spec.watches ?? []).map(({ kind }) => kind)];
}

export class WorkQueue implements Reconciler {
  private readonly spec: ControllerSpec<unknown>;
  private readonly link: Link;
  private readonly threw: Launch['threw'];
  private readonly client: Client<unknown>;
  /** The keys being reconciled, and whether each was queued again meanwhile. */
  private readonly active = new Map<string, boolean>();
  private readonly failures = new Map<string, number>();
  private readonly timers = new Map<string, { at: number; timeout: NodeJS.Timeout }>();

  constructor(spec: ControllerSpec<unknown>, { link, threw }: Launch) {
    this.threw = threw;
    this.spec = spec;
    this.link = link;
    this.client = createClient(link, spec.state?.());
  }

  observe({ kind, previous, next }: CacheEvent): void {
    for (const object of new Set([previous, next]))
      for (const key of object ? this.keysFor(kind, object) : []) this.add(key);
  }

  takeTurn(turn: string): void {
    void this.reconcile(turn.slice(TURN.length));
  }

  running(): string[] {
    return [...this.active.keys()];
  }

  private keysFor(kind: string, object: ApiObject): string[] {
    const { spec, link } = this;
    const is = (name: string, other = kind): boolean => resolveKind(name, link.world.config.scenario) === other;
    const keys = is(spec.for) ? [keyOf(object)] : [];
    const owner = spec.owns?.some((name) => is(name)) ? controllerOf(object) : undefined;
    if (owner && is(spec.for, kindOf(owner))) {
      const namespaced = kindsServedBy(link.world).get(kindOf(owner))?.namespaced ?? true;
      keys.push(makeKey(namespaced ? object.metadata.namespace : undefined, owner.name));
    }
    for (const watch of spec.watches ?? [])
      if (is(watch.kind))
        keys.push(...(watch.keys?.(copy(object)) ?? []).map((key) => makeKey(key.namespace, key.name)));
    return keys;
  }

  private add(key: string): void {
    if (this.active.has(key)) this.active.set(key, true);
    else this.link.enqueue(TURN + key);
  }

  /** A key has one timer, and the earlier deadline wins. */
  private addAfter(key: string, delay: number): void {
    const at = Date.now() + delay;
    const pending = this.timers.get(key);
    if (pending && pending.at <= at) return;
    clearTimeout(pending?.timeout);
    const fire = (): void => {
      this.timers.delete(key);
      this.add(key);
    };
    this.timers.set(key, { at, timeout: setTimeout(fire, delay) });
  }

  private async reconcile(key: string): Promise<void> {
    this.link.world.facts.push({ type: 'controller-ran', occasion: 'reconcile', key });
    this.active.set(key, false);
    let result: ReconcileResult;
    try {
      result = ((await this.spec.reconcile(splitKey(key), this.client)) as ReconcileResult | undefined) ?? {};
    } catch (error) {
      if (!(error instanceof ApiError)) this.threw(error);
      result = { requeue: true };
    }
    const failures = this.failures.get(key) ?? 0;
    this.failures.delete(key);
    if (result.requeueAfter) this.addAfter(key, result.requeueAfter);
    else if (result.requeue) {
      this.failures.set(key, failures + 1);
      this.addAfter(key, Math.min(DEFAULT_RETRY.first * 2 ** failures, DEFAULT_RETRY.longest));
    }
    const isDirty = this.active.get(key);
    this.active.delete(key);
    if (isDirty) this.add(key);
  }
}
