// Leader election among the controller's replicas. A renewal that changes nothing else is rest, so the clock jumps past
// many. A holder that is alive is therefore taken to have renewed in time, and others are told so.
import type { Reply, Request } from '../../model/apiserver/requests.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { SECOND } from '../../model/objects/time.ts';

type Lease = ApiObject & Readonly<{ spec?: { holderIdentity?: string; leaseDurationSeconds?: number } }>;

const USUAL_SECONDS = 15;

export class Leases {
  /** By UID: the process that last wrote it with a holder. */
  private readonly held = new Map<string | undefined, { holder: object; lasts: number }>();

  /** The reply as `process` is to see it. */
  shown(process: object, { kind, verb }: Request, reply: Reply, now: number): Reply {
    if (kind !== 'Lease' || !reply.ok || verb === 'list') return reply;
    const lease = reply.value as Lease;
    const { uid } = lease.metadata;
    if (verb !== 'get') {
      const { holderIdentity, leaseDurationSeconds = USUAL_SECONDS } = lease.spec ?? {};
      if (holderIdentity && verb !== 'delete')
        this.held.set(uid, { holder: process, lasts: leaseDurationSeconds * SECOND });
      else this.held.delete(uid);
      return reply;
    }
    if ((this.held.get(uid)?.holder ?? process) === process) return reply;
    const renewTime = new Date(now).toISOString().replace('Z', '000Z');
    return { ...reply, value: { ...lease, spec: { ...lease.spec, renewTime } } };
  }

  /** Gives how long each of the Leases that it held may still last. */
  ended(process: object): number[] {
    const own = [...this.held].filter(([, { holder }]) => holder === process);
    for (const [uid] of own) this.held.delete(uid);
    return own.map(([, { lasts }]) => lasts);
  }
}
