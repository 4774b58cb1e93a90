// Store conformance: the model and a real API server get the same generated scripts, and must say the same.
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import type { ApiServerPolicies } from '../../model/apiserver/server.ts';
import { deepEqual } from '../../model/objects/equality.ts';
import { SECOND } from '../../model/objects/time.ts';
import { modelSession } from './model-session.ts';
import type { Script } from './script.ts';
import { scriptsFor } from './scripts.ts';
import { requestsIn, type Session, type Transcript, transcribe } from './transcript.ts';

/** A script, and what a real server made of it. */
export type Exchange = Readonly<{ script: Script; real: Transcript }>;

function differenceAt(path: string, model: unknown, real: unknown): string | undefined {
  if (deepEqual(model, real)) return undefined;
  if (typeof model === 'object' && typeof real === 'object' && model && real) {
    for (const field of Object.keys({ ...model, ...real })) {
      const found = differenceAt(`${path}.${field}`, Reflect.get(model, field), Reflect.get(real, field));
      if (found) return found;
    }
  }
  const show = (value: unknown): string => JSON.stringify(value) ?? 'nothing';
  return `${path.slice(1)} is ${show(model)} in the model, and ${show(real)} on the real server`;
}

/** The first thing that the model says differently, if there is one. */
export async function disagreement(
  kubernetes: string,
  { script, real }: Exchange,
  broken?: Partial<ApiServerPolicies>,
): Promise<string | undefined> {
  const model = await transcribe(script, modelSession(kubernetes, broken));
  for (const [index, { of, saw }] of real.entries()) {
    const found = differenceAt('', model[index]?.saw, saw);
    if (found) return `${of}: ${found}`;
  }
  return undefined;
}

interface StoreCheck {
  readonly kubernetes: string;
  readonly openSession: () => Promise<Session>;
  /** Scripts are generated until they have made this many requests. */
  readonly requests: number;
  readonly seed: number;
  /** By default, those about the built-in kinds. */
  readonly scripts?: fc.Arbitrary<Script>;
  readonly broken?: Partial<ApiServerPolicies>;
}

interface StoreResult {
  readonly requests: number;
  readonly agreed: readonly Exchange[];
  readonly failure?: Readonly<{ script: Script; disagreement: string }>;
}

/**
 * The model's clock stands still during a script. A real server sorts `managedFields` by the second of each write, so a
 * tick can turn an apply that changes nothing into a write. A script that applies gets this many tries to avoid that.
 */
const TRIES_WITH_APPLIES = 4;

async function compare(
  script: Script,
  { kubernetes, openSession, broken }: StoreCheck,
): Promise<Readonly<{ real: Transcript; found: string | undefined }>> {
  for (let tries = script.some(({ verb }) => verb === 'apply') ? TRIES_WITH_APPLIES : 1; ; tries--) {
    const real = await transcribe(script, await openSession());
    const found = await disagreement(kubernetes, { script, real }, broken);
    if (!found || tries === 1) return { real, found };
    await sleep(SECOND - (Date.now() % SECOND));
  }
}

/** Stops at the first disagreement, and shrinks its script. */
export async function checkStore(check: StoreCheck): Promise<StoreResult> {
  const { kubernetes, requests, seed, scripts = scriptsFor(kubernetes) } = check;
  const agreed: Exchange[] = [];
  let made = 0;
  for (let run = 0; made < requests; run++) {
    let failure: StoreResult['failure'];
    let fault: Error | undefined;
    const property = fc.asyncProperty(scripts, async (script) => {
      // A lost server is no disagreement, so there is nothing to shrink.
      const compared = fault ? undefined : await compare(script, check).catch((error: Error) => void (fault = error));
      if (!compared) return true;
      const { real, found } = compared;
      if (found) {
        failure = { script, disagreement: found };
      } else if (!failure) {
        agreed.push({ script, real });
        made += requestsIn(real);
      }
      return !found;
    });
    const { errorInstance, failed } = await fc.check(property, {
      seed: seed * 1_000_003 + run,
      numRuns: 1,
      unbiased: true,
    });
    if (fault || (failed && !failure)) throw fault ?? errorInstance;
    if (failure) return { requests: made, agreed, failure };
  }
  return { requests: made, agreed };
}
