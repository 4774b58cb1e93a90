// Helm tries nothing twice, so any fault or delay can fail a release that is sound.
import { type Assumption, injectedFaults } from '../assumptions.ts';

export const releaseUndisturbed: Assumption<{ lagged: boolean }> = {
  id: 'release-undisturbed',
  summary: 'No fault strikes before Helm has ended, and no time passes while a component has work to do.',
  state: () => ({ lagged: false }),
  on: { 'helm-lagged': (_fact, { state }) => void (state.lagged = true) },
  isBroken: (_subject, world, { lagged }) => lagged || injectedFaults(world).length > 0,
};
