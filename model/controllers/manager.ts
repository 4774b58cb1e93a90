// kube-controller-manager: one process, with one informer per kind for all its controllers.
import type { Component } from '../client/controller.ts';
import { listType, readSetting, type Setting, type Settings } from '../objects/settings.ts';
import type { ControllerDefinition, ManagerOptions } from './definition.ts';
import { type ControllerPolicies, controllers } from './index.ts';
import { awaitingOwnWrites } from './shared/own-writes.ts';

export const CONTROLLER_MANAGER = 'controller-manager';

type Definition = ControllerDefinition<ControllerPolicies>;

export const controllersSetting: Setting<readonly string[]> = {
  name: 'controllers',
  summary: 'Which controllers run: * for the default ones, NAME to add one, -NAME to remove one.',
  default: '*',
  type: listType,
};

export function isNamed({ name, aliases = [] }: Definition, text: string): boolean {
  return text === name || `${text}-controller` === name || aliases.includes(text);
}

export function isEnabled(definition: Definition, settings: Settings): boolean {
  const choices = readSetting(settings, controllersSetting);
  const named = choices.find((choice) => isNamed(definition, choice.replace(/^-/, '')));
  return named === undefined ? choices.includes('*') && !definition.offByDefault : !named.startsWith('-');
}

function hasWork({ needs }: Definition, kinds: ReadonlySet<string>): boolean {
  return needs?.some((kind) => kinds.has(kind)) ?? true;
}

/** `surroundings.kinds` are those that the user brings; the controllers are told also of those that they make. */
export function controllerManager(policies: ControllerPolicies, surroundings: ManagerOptions): Component {
  const enabled = controllers.filter(
    (definition) =>
      isEnabled(definition, surroundings.settings) && (definition.hasWork?.(surroundings, policies) ?? true),
  );
  const kinds = new Set(surroundings.kinds);
  for (let known = -1; known < kinds.size;) {
    known = kinds.size;
    for (const definition of enabled)
      if (hasWork(definition, kinds)) definition.makes?.forEach((kind) => kinds.add(kind));
  }
  const complete = { ...surroundings, kinds: [...kinds] };
  const started = enabled.filter((definition) => hasWork(definition, kinds));
  return {
    controllers: started.map((definition) => {
      const controller = definition.create(policies, complete);
      const awaited = policies.ownWrites.awaited[definition.name];
      return awaited ? awaitingOwnWrites(controller, awaited) : controller;
    }),
    atBoot: (server) => started.forEach((definition) => definition.atBoot?.(server, complete, policies)),
  };
}
