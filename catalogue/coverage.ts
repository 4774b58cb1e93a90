// How far the model goes for each controller: for `kubeweave list controllers` and docs/fidelity.md.
import type { ControllerDefinition } from '../model/controllers/definition.ts';
import { type ControllerPolicies, controllers } from '../model/controllers/index.ts';
import { type UpstreamController, upstreamControllers } from '../model/controllers/upstream.ts';
import { confirmedBy } from './confirmed.ts';

export interface Coverage extends UpstreamController {
  /** Absent if it is not modelled. */
  readonly definition: ControllerDefinition<ControllerPolicies> | undefined;
  /** The recorded conformance scenario in which it writes most. */
  readonly confirmedBy: string | undefined;
}

/** The modelled ones first. Some of those stand for programs outside the controller managers. */
export const coverage: readonly Coverage[] = [
  ...controllers.map((definition) => {
    const { name, aliases = [], summary } = definition;
    const names = [...new Set([name.replace(/-controller$/, ''), ...aliases])].filter((alias) => alias !== name);
    return { name, aliases: names, summary, definition, confirmedBy: confirmedBy[name] };
  }),
  ...upstreamControllers
    .filter(({ name }) => !controllers.some((definition) => definition.name === name))
    .map((controller) => ({ ...controller, definition: undefined, confirmedBy: undefined })),
];
