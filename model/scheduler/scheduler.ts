// kube-scheduler. Upstream: pkg/scheduler.
import type { Component } from '../client/controller.ts';
import type { Setting, Settings } from '../objects/settings.ts';

export const SCHEDULER = 'scheduler';

export const schedulerPolicies = {};
export type SchedulerPolicies = typeof schedulerPolicies;

export const schedulerSettings: readonly Setting<unknown>[] = [];

export function scheduler(_policies: SchedulerPolicies, _settings: Settings): Component {
  return { controllers: [] };
}
