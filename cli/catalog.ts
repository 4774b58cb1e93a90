// Everything that `list` and `explain` can show, in one shape.
import { properties } from '../invariants/index.ts';
import { allSettings } from '../manifests/options/settings.ts';
import type { Addon } from '../model/addons/addon.ts';
import { addons } from '../model/addons/index.ts';
import { defects } from '../model/defects/index.ts';
import { deschedulerDescription, deschedulingInterval } from '../model/descheduler/descheduler.ts';
import { DESCHEDULER } from '../model/descheduler/policy.ts';
import { faults } from '../model/environment/faults/index.ts';
import { coverage } from '../catalogue/coverage.ts';
import { series } from '../invariants/wording.ts';
import type { Topic } from './program.ts';

export interface Entry {
  readonly id: string;
  readonly type: 'property' | 'fault' | 'bug' | 'controller' | 'setting' | 'assumption';
  readonly summary: string;
  readonly explanation?: string;
  readonly remedy?: string;
  readonly offByDefault?: boolean;
  /** The ids of a property's assumptions. */
  readonly assumes?: readonly string[];
  readonly aliases?: readonly string[];
  readonly default?: string;
  readonly takes?: string;
  readonly breaks?: string;
  readonly report?: string;
  readonly omits?: string;
  readonly modelled?: boolean;
  /** A scenario, recorded on real binaries, in which this controller writes. */
  readonly confirmedBy?: string;
  readonly settings?: readonly string[];
  /** A command line that uses it. */
  readonly usage?: string;
}

/** No part of Kubernetes, and so of no list of its controllers. */
const descheduler: Entry = {
  id: DESCHEDULER,
  type: 'controller',
  modelled: true,
  ...deschedulerDescription,
  settings: [deschedulingInterval.name],
  usage: 'kubeweave check INPUT POLICY',
};

function addonEntry({ name: id, summary, omits, settings }: Addon): Entry {
  const toggle = settings?.find(({ name }) => name === id);
  return {
    id,
    type: 'controller',
    modelled: true,
    summary,
    explanation: toggle?.summary,
    omits,
    settings: settings?.map(({ name }) => name),
    usage: toggle && `kubeweave check INPUT --set ${id}=true`,
  };
}

export const catalog: Readonly<Record<Topic, readonly Entry[]>> = {
  properties: properties.map(({ id, summary, explanation, remedy, offByDefault = false, assumes }) => ({
    id,
    type: 'property',
    summary,
    explanation,
    remedy,
    offByDefault,
    assumes: assumes?.map((assumption) => assumption.id),
    usage: `kubeweave check INPUT --property ${id}`,
  })),
  faults: faults.map(({ id, summary, explanation, offByDefault = false }) => ({
    id,
    type: 'fault',
    summary,
    explanation,
    offByDefault,
    usage: `kubeweave check INPUT --faults ${offByDefault ? 'default,' : ''}${id}`,
  })),
  bugs: defects.map(({ id, summary, explanation, breaks, report }) => ({
    id,
    type: 'bug',
    summary,
    explanation,
    breaks,
    report,
    usage: `kubeweave check --bug ${id}`,
  })),
  controllers: coverage
    .map(({ name: id, aliases, summary, definition, confirmedBy }): Entry => {
      const { omits, settings, offByDefault = false } = definition ?? {};
      return {
        id,
        type: 'controller',
        summary,
        omits,
        offByDefault,
        aliases,
        modelled: definition !== undefined,
        confirmedBy: confirmedBy && `conformance/scenarios/${confirmedBy}.yaml`,
        settings: settings?.map(({ name }) => name),
        usage: definition && `kubeweave check INPUT --set 'controllers=*,${offByDefault ? '' : '-'}${id}'`,
      };
    })
    .concat(descheduler, addons.map(addonEntry)),
  settings: [...new Set(allSettings)].map(({ name: id, summary, default: value, type }) => ({
    id,
    type: 'setting',
    summary,
    default: value,
    takes: type.expected,
    usage: `kubeweave check INPUT --set ${id}=VALUE`,
  })),
};

export const assumptions: readonly Entry[] = [...new Set(properties.flatMap(({ assumes = [] }) => assumes))].map(
  ({ id, summary }) => ({
    id,
    type: 'assumption',
    summary,
    explanation: `Where this does not hold, Kubernetes makes no promise, and a violation of ${series(
      properties.flatMap((property) => (property.assumes?.some((each) => each.id === id) ? property.id : [])),
    )} is excused and counted.`,
  }),
);
