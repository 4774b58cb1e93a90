// The kubelet. Upstream: pkg/kubelet.
import type { Component } from '../client/controller.ts';
import type { Setting, Settings } from '../objects/settings.ts';

export const kubeletPolicies = {};
export type KubeletPolicies = typeof kubeletPolicies;

export const kubeletSettings: readonly Setting<unknown>[] = [];

/** A kubelet's process and actor. */
export function kubeletName(node: string): string {
  return `kubelet/${node}`;
}

/** Returns the component for each node. Its host is the node's `Machine`. */
export function kubelet(_policies: KubeletPolicies, _settings: Settings): (node: string) => Component {
  return () => ({ controllers: [] });
}
