// Helm tries nothing twice, so any fault or delay can fail a release that is sound.
import { getObject } from '../../model/apiserver/store.ts';
import type { World } from '../../model/environment/world.ts';
import { splitId } from '../../model/objects/kinds.ts';
import { type Assumption, injectedFaults, isAmong } from '../assumptions.ts';

export const releaseUndisturbed: Assumption<{ lagged: boolean }> = {
  id: 'release-undisturbed',
  summary: 'No fault strikes before Helm has ended, and no time passes while a component has work to do.',
  state: () => ({ lagged: false }),
  on: { 'helm-lagged': (_fact, { state }) => void (state.lagged = true) },
  isBroken: (_subject, world, { lagged }) => lagged || injectedFaults(world).length > 0,
};

interface Hooks {
  lagged: boolean;
  /** The ids of the hooks that Helm has made, and of those that it gave up on. */
  readonly made: Set<string>;
  readonly abandoned: Set<string>;
}

const isGone = ({ store }: World, id: string): boolean => !getObject(store, splitId(id).kind, splitId(id).key);

/** When Helm gives up on a hook, it may delete the hooks before it, such as its account. */
export const hookNotAbandoned: Assumption<Hooks> = {
  id: 'hook-not-abandoned',
  summary: 'If Helm gives up on the hook, no fault or lag made it, and the hooks before it stay.',
  state: () => ({ lagged: false, made: new Set(), abandoned: new Set() }),
  on: {
    'helm-lagged': (_fact, { state }) => void (state.lagged = true),
    'helm-hook': ({ object }, { state }) => void state.made.add(object),
    'helm-failed'({ failure }, { state }) {
      if (failure.reason === 'hook-timeout') state.abandoned.add(failure.object);
      return undefined;
    },
  },
  isBroken: (subject, world, state) =>
    isAmong(subject, world, state.abandoned) &&
    (releaseUndisturbed.isBroken(subject, world, state) || [...state.made].some((id) => isGone(world, id))),
};
