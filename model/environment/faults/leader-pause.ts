import { isBetweenLeaders, pauseLeader, wakeLeader } from '../election/election.ts';
import { LEADER_PAUSE } from '../election/settings.ts';
import type { Fault } from './fault.ts';

export const leaderPause: Fault<typeof LEADER_PAUSE> = {
  id: LEADER_PAUSE,
  summary: 'The leading controller manager or scheduler freezes, and later wakes up as if no time had passed.',
  explanation:
    'If the pause outlasts the Lease (15 s), a standby takes over with fresh caches. The old leader then wakes with its ' +
    'old caches, queues and unsent requests, and works on as deposed-NAME until its renewals have failed for 10 s. ' +
    'After a shorter pause it renews and goes on. It switches leader election on, unless --set leader-elect=false.',
  offByDefault: true,
  strikes: 'process',
  breaks: ['control-plane-steady', 'fresh-lists'],
  options: (world) =>
    [...(world.elections?.keys() ?? [])]
      .filter((actor) => world.processes.has(actor) && !isBetweenLeaders(world, actor))
      .map((actor) => ({ actor, verb: LEADER_PAUSE })),
  inject: (world, { actor }) => pauseLeader(world, actor),
  lasts: () => true,
  heal: (world, { actor }) => wakeLeader(world, actor),
};
