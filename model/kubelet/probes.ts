// When a container passes or fails its probes. Upstream: pkg/kubelet/prober. No probe is run: the moments follow from
// how long the container takes to start, so a probe that changes nothing takes no step.
import type { Behaviour } from '../objects/behaviour.ts';
import type { Container, Probe } from '../objects/pod.ts';
import { SECOND } from '../objects/time.ts';
import type { RuntimeContainer } from './machine.ts';

export type FatalProbe = 'livenessProbe' | 'startupProbe';

/** Each time is Infinity if it never comes. */
export type ProbeResults = Readonly<{
  servesAt: number;
  startedAt: number;
  readyAt: number;
  /** The probe that kills the container first, if one does. */
  failure: Readonly<{ probe: FatalProbe; at: number }> | undefined;
}>;

const delayOf = ({ initialDelaySeconds = 0 }: Probe): number => initialDelaySeconds * SECOND;
const periodOf = ({ periodSeconds = 10 }: Probe): number => periodSeconds * SECOND;

/**
 * The longest start-up that a startup or liveness probe lets pass. Upstream's ticks can fall up to a period sooner,
 * but they rarely do, and a container that is killed in that margin may well survive its next start.
 */
export function allowanceOf(probe: Probe): number {
  return delayOf(probe) + (probe.failureThreshold ?? 3) * periodOf(probe);
}

/**
 * The name of the probe's port, if its own container has no port of that name. Such a probe ends in an error, which
 * the kubelet counts as neither a success nor a failure.
 */
export function unknownPortOf(probe: Probe | undefined, { ports }: Container): string | undefined {
  const port = (probe?.httpGet ?? probe?.tcpSocket)?.port;
  return typeof port === 'string' && !ports?.some(({ name }) => name === port) ? port : undefined;
}

/** The first of the probe's ticks from `first` on that is not before `time`. */
function tickAfter(probe: Probe, first: number, time: number): number {
  return first + Math.max(0, Math.ceil((time - first) / periodOf(probe))) * periodOf(probe);
}

/** Without `delays`, the container is taken to have no probes or hooks. */
export function probeResults(behaviour: Behaviour, container: RuntimeContainer, delays: boolean): ProbeResults {
  const { startupProbe, livenessProbe, readinessProbe } = behaviour.spec;
  const begun = container.startedAt;
  const isProbed = delays && !container.readyAtBoot;
  const aliveAt = container.readyAtBoot ? begun : begun + (behaviour.startup ?? 0);
  // A liveness probe is taken not to depend on what the container needs, as it should not.
  const upAt = Math.max(aliveAt, container.needsMetAt);
  const servesAt = behaviour.becomesReady ? upAt : Infinity;
  let startedAt = begun;
  let failure: ProbeResults['failure'];
  if (isProbed) {
    startedAt += behaviour.postStart ?? 0;
    if (unknownPortOf(startupProbe, behaviour.spec)) startedAt = Infinity;
    else if (startupProbe) {
      const first = startedAt + delayOf(startupProbe) + periodOf(startupProbe);
      const at = startedAt + allowanceOf(startupProbe);
      if (upAt > at) failure = { probe: 'startupProbe', at };
      startedAt = tickAfter(startupProbe, first, upAt);
    }
  }
  const checksLiveness = isProbed && livenessProbe && !startupProbe && !unknownPortOf(livenessProbe, behaviour.spec);
  if (checksLiveness && aliveAt > begun + allowanceOf(livenessProbe))
    failure = { probe: 'livenessProbe', at: begun + allowanceOf(livenessProbe) };

  let readyAt = behaviour.becomesReady ? startedAt : Infinity;
  if (isProbed && unknownPortOf(readinessProbe, behaviour.spec)) readyAt = Infinity;
  if (isProbed && readinessProbe && readyAt < Infinity) {
    // The kubelet probes a container's readiness as soon as it has started, without waiting for a tick.
    const first = Math.max(startedAt, begun + delayOf(readinessProbe));
    const more = (readinessProbe.successThreshold ?? 1) - 1;
    readyAt = tickAfter(readinessProbe, first, servesAt) + more * periodOf(readinessProbe);
  }
  return { servesAt, startedAt, readyAt, failure };
}
