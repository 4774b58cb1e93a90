// Helm tries nothing twice, so any fault or delay can fail a release that is sound.
import { type Assumption, injectedFaults, isAmong } from '../assumptions.ts';

export const releaseUndisturbed: Assumption<{ lagged: boolean }> = {
  id: 'release-undisturbed',
  summary: 'No fault strikes before Helm has ended, and no time passes while a component has work to do.',
  state: () => ({ lagged: false }),
  on: { 'helm-lagged': (_fact, { state }) => void (state.lagged = true) },
  isBroken: (_subject, world, { lagged }) => lagged || injectedFaults(world).length > 0,
};

/** When Helm gives up on a hook, it deletes the hooks before it, such as its account. */
export const hookNotAbandoned: Assumption<{ lagged: boolean; hooks: Set<string> }> = {
  id: 'hook-not-abandoned',
  summary: 'No fault or lag makes Helm give up on the hook.',
  state: () => ({ lagged: false, hooks: new Set() }),
  on: {
    'helm-lagged': (_fact, { state }) => void (state.lagged = true),
    'helm-failed'({ failure }, { world, state }) {
      if (failure.reason === 'hook-timeout' && releaseUndisturbed.isBroken({}, world, state))
        state.hooks.add(failure.object);
      return undefined;
    },
  },
  isBroken: (subject, world, { hooks }) => isAmong(subject, world, hooks),
};
