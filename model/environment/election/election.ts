// Who leads the controller manager and the scheduler. A standby is a process only while its leader is silent, so a
// healthy election takes no steps. The leader of the moment always runs under the component's own name.
import { restore } from '../../apiserver/server.ts';
import { getObject } from '../../apiserver/store.ts';
import { send } from '../../client/cluster.ts';
import type { Controller } from '../../client/controller.ts';
import { depose, deposedName, isDeposed, type Paused, pauseProcess, resumeProcess } from '../../client/pause.ts';
import { restartProcess, startProcess, stopProcess } from '../../client/process.ts';
import { isUserController } from '../../client/user-controller.ts';
import { enqueue } from '../../client/work-queue.ts';
import { DESCHEDULER } from '../../descheduler/policy.ts';
import { isSilent } from '../../objects/node-lease.ts';
import type { Lease } from '../../objects/policy.ts';
import type { World } from '../world.ts';
import { ATTEMPT, attempt, type Candidate, observe } from './elector.ts';
import { type Claim, claimed, leaseKey } from './lease.ts';
import { durationsOf, electsLeaders } from './settings.ts';

declare module '../../client/facts.ts' {
  interface FactTypes {
    /** A standby began to lead, from fresh lists. */
    'leader-elected': { component: string; identity: string };
    /** `deposed`: another leads by now. */
    'leader-woke': { component: string; identity: string; deposed: boolean };
    'leader-renewed': { component: string; identity: string };
    /** It could not renew within its deadline. */
    'leader-exited': { component: string; identity: string };
  }
}

export interface Election {
  /** How many have led, which numbers their identities. */
  terms: number;
  /** A leader that is frozen, and may have been deposed meanwhile. */
  paused: (Paused & Readonly<{ identity: string }>) | undefined;
}

const ELECTOR = 'elector/';
const identityOf = (component: string, term: number): string => `${component}-${term}`;

export function leaderOf(world: World, component: string): string {
  return identityOf(component, world.elections?.get(component)?.terms ?? 1);
}

function claimOf(world: World, component: string, identity = leaderOf(world, component)): Claim {
  return { component, identity, duration: durationsOf(world.config.settings).lease };
}

export function storedLease({ store }: World, component: string): Lease | undefined {
  return getObject(store, 'Lease', leaseKey(component));
}

/** A long-running cluster has its leaders. */
export function electFirstLeaders(world: World): void {
  if (!electsLeaders(world.config.scenario)) return;
  world.elections = new Map();
  for (const component of world.config.components.keys()) {
    if (component === DESCHEDULER || isUserController(component)) continue;
    world.elections.set(component, { terms: 1, paused: undefined });
    restore(world, 'Lease', claimed(undefined, claimOf(world, component), world.now, 'first'));
  }
}

/** Whether the process is a candidate or a deposed leader, or its component's election is still under way. */
export function isBetweenLeaders({ elections, processes }: World, name: string): boolean {
  if (!elections) return false;
  if (name.startsWith(ELECTOR) || isDeposed(name) || elections.get(name)?.paused) return true;
  return elections.has(name) && [...processes.keys()].some((other) => other.startsWith(`${ELECTOR}${name}-`));
}

function startElector(world: World, claim: Claim, deadline?: number, past?: number): void {
  const policies = world.config.policies.election;
  const { retry } = durationsOf(world.config.settings);
  const candidate: Candidate = { ...claim, retry, deadline, past, observed: undefined, outcome: undefined };
  // A standby has been reading the Lease all along, so it has seen the last renewal.
  const lease = deadline === undefined ? storedLease(world, claim.component) : undefined;
  const delay = lease ? observe(candidate, lease, world.now, policies) : 0;
  const controller: Controller<Candidate, Candidate> = {
    name: 'elector',
    watches: [],
    memory: (host) => host,
    start: (context) => context.enqueueAfter(ATTEMPT, delay),
    sync: (_key, sync) => attempt(sync, policies),
    afterSync: (cluster, memory) => conclude(cluster as World, memory),
  };
  startProcess(world, ELECTOR + claim.identity, { controllers: [controller as Controller] }, candidate);
}

/** The leader's renewals end here. Its last one is written, and a standby begins to count. */
function fallSilent(world: World, component: string, past?: number): void {
  const standby = identityOf(component, (world.elections?.get(component)?.terms ?? 1) + 1);
  const old = storedLease(world, component);
  if (old && old.spec.holderIdentity !== standby && !isSilent(old)) {
    const object = claimed(old, claimOf(world, component), world.now, 'last');
    send(world, component, { verb: 'update', kind: 'Lease', key: leaseKey(component), object });
  }
  if (!world.processes.has(ELECTOR + standby)) startElector(world, claimOf(world, component, standby), undefined, past);
}

function takeOver(world: World, election: Election, { component, identity, past }: Candidate): void {
  const awake = pauseProcess(world, component);
  const old = awake ?? election.paused;
  if (old) depose(old);
  if (awake) resumeProcess(world, awake);
  election.terms++;
  world.facts.push({ type: 'leader-elected', component, identity });
  const definition = world.config.components.get(component);
  if (definition) startProcess(world, component, definition, undefined, past);
}

function conclude(world: World, candidate: Candidate): void {
  const { component, identity, outcome, deadline } = candidate;
  const election = world.elections?.get(component);
  const workQueue = world.workQueues.get(ELECTOR + identity);
  if (!outcome || !election || !workQueue) return;
  candidate.outcome = undefined;
  // The leader that it saw alive has exited since.
  if (outcome === 'idle' && !world.processes.has(component)) {
    fallSilent(world, component);
    return enqueue(world, workQueue, ATTEMPT);
  }
  stopProcess(world, workQueue.actor);
  if (outcome === 'idle') return;
  if (deadline === undefined) return takeOver(world, election, candidate);
  const isLeader = identity === leaderOf(world, component);
  if (outcome === 'leads' && isLeader) return void world.facts.push({ type: 'leader-renewed', component, identity });
  world.facts.push({ type: 'leader-exited', component, identity });
  stopProcess(world, isLeader ? component : deposedName(component));
  if (isLeader) fallSilent(world, component);
}

/** Restarts a process. A leader comes back with a new identity, so whoever is next must wait for the Lease to run out. */
export function crash(world: World, name: string, past?: number): void {
  if (!world.elections?.has(name)) return restartProcess(world, name, past);
  stopProcess(world, name);
  fallSilent(world, name, past);
}

export function pauseLeader(world: World, component: string): void {
  const election = world.elections?.get(component);
  const paused = election && pauseProcess(world, component);
  if (!paused) return;
  election.paused = { ...paused, identity: leaderOf(world, component) };
  fallSilent(world, component);
}

/** Nothing fences it: its controllers go on at once, beside its attempts to renew. */
export function wakeLeader(world: World, component: string): void {
  const election = world.elections?.get(component);
  if (!election?.paused) return;
  const { paused } = election;
  const { identity } = paused;
  election.paused = undefined;
  world.facts.push({ type: 'leader-woke', component, identity, deposed: paused.process.deposed === true });
  resumeProcess(world, paused);
  startElector(world, claimOf(world, component, identity), world.now + durationsOf(world.config.settings).renew);
}
