// How fast NoExecute taints are handed out in each zone. When many nodes look dead, the network is the likelier cause.
import { type Node, ZONE_LABEL } from '../../objects/node.ts';
import { SECOND } from '../../objects/time.ts';

export type ZoneLimits = Readonly<{
  /** Nodes per second. */
  rate: number;
  secondaryRate: number;
  largeSize: number;
  unhealthyShare: number;
}>;

export interface Zone {
  rate: number;
  /** When its token bucket, which holds one, is full again. */
  tokenAt: number;
  /** Unready nodes that have no NoExecute taint yet, oldest first. */
  readonly waiting: Set<string>;
}

export type Health = Readonly<{ node: Node; ready: boolean }>;

export function zoneOf({ metadata: { labels } }: Node): string {
  const region = labels?.['failure-domain.beta.kubernetes.io/region'] ?? labels?.['topology.kubernetes.io/region'];
  return `${region ?? ''}/${labels?.['failure-domain.beta.kubernetes.io/zone'] ?? labels?.[ZONE_LABEL] ?? ''}`;
}

export function takeToken(zone: Zone, now: number): void {
  zone.tokenAt = now + SECOND / zone.rate;
}

/** A zone that is wholly dead keeps the normal rate, so that its pods move to the others. */
function rateFor(size: number, unready: number, limits: ZoneLimits): number {
  const partlyDisrupted = unready < size && unready > 2 && unready / size >= limits.unhealthyShare;
  if (!partlyDisrupted) return limits.rate;
  return size > limits.largeSize ? limits.secondaryRate : 0;
}

/** Sets each zone's rate. Returns whether every zone is dead, in which case no node is tainted. */
export function rateZones(
  zones: Map<string, Zone>,
  nodes: readonly Health[],
  limits: ZoneLimits,
  now: number,
): boolean {
  const counts = new Map<string, { size: number; unready: number }>();
  let anyReady = false;
  let anyUnready = false;
  for (const { node, ready } of nodes) {
    const count = counts.get(zoneOf(node)) ?? { size: 0, unready: 0 };
    counts.set(zoneOf(node), count);
    if (node.metadata.labels?.['node.kubernetes.io/exclude-disruption'] !== undefined) continue;
    count.size++;
    count.unready += Number(!ready);
    anyReady = anyReady || ready;
    anyUnready = anyUnready || !ready;
  }
  const allDead = anyUnready && !anyReady;
  for (const [name, { size, unready }] of counts) {
    const zone = zones.get(name) ?? { rate: limits.rate, tokenAt: limits.rate > 0 ? 0 : Infinity, waiting: new Set() };
    zones.set(name, zone);
    const rate = allDead ? 0 : rateFor(size, unready, limits);
    if (rate === zone.rate) continue;
    zone.rate = rate;
    // A new bucket starts empty if the old one was, as one with a rate of 0 always is.
    if (rate === 0 || zone.tokenAt > now) takeToken(zone, now);
  }
  return allDead;
}
