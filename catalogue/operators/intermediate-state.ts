// Volume expansion that a crash leaves half done, after rabbitmq/cluster-operator#782.
// A StatefulSet's claim template cannot change, so more storage takes a new StatefulSet and a patch to each claim.
import { type Client, type Controller, defineController } from '../../hosts/in-process/define.ts';
import { type Claim, CLAIM, type Database, type StatefulSet, statefulSetOf } from './database.ts';

const sizeOf = (claim: Claim | undefined): string | undefined => claim?.spec.resources.requests.storage;

/** In Gi. A claim cannot shrink. */
const gibibytes = (size = ''): number => parseInt(size);

async function growClaims(client: Client, database: Database): Promise<void> {
  const { storage } = database.spec;
  for (const claim of await client.list<Claim>(CLAIM, { owner: database }))
    if (gibibytes(sizeOf(claim)) < gibibytes(storage))
      await client.patch(claim, { spec: { resources: { requests: { storage } } } });
}

function operator(comparesClaims: boolean): Controller {
  return defineController({
    for: 'Database',
    owns: ['StatefulSet', CLAIM],
    async reconcile(key, client) {
      const database = await client.get<Database>('Database', key);
      if (!database) return;
      const set = await client.live.get<StatefulSet>('StatefulSet', key);
      const isOutgrown = set && sizeOf(set.spec.volumeClaimTemplates[0]) !== database.spec.storage;
      if (isOutgrown) await client.delete(set);
      // The fault: once the StatefulSet is gone, nothing says that the claims are still to be grown.
      if (isOutgrown || comparesClaims) await growClaims(client, database);
      if (isOutgrown || !set) await client.create(statefulSetOf(database));
      else if (set.spec.replicas !== database.spec.members)
        await client.patch(set, { spec: { replicas: database.spec.members } });
    },
  });
}

export const faulty = operator(false);
export const mended = operator(true);
