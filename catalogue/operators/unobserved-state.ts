// A claim that is left behind when a state goes unseen, after instaclustr/cassandra-operator#398.
// Scaling down must delete the claims of the members that leave.
import { type Controller, defineController, type KubeObject } from '../../hosts/in-process/define.ts';
import { CLAIM, type Database, statefulSetOf } from './database.ts';

function operator(hasLeft: (pod: KubeObject | undefined) => boolean): Controller {
  return defineController({
    for: 'Database',
    owns: ['StatefulSet', CLAIM],
    watches: [
      {
        kind: 'Pod',
        keys: ({ metadata: { namespace, labels } }) => (labels?.database ? [{ namespace, name: labels.database }] : []),
      },
    ],
    async reconcile(key, client) {
      const database = await client.get<Database>('Database', key);
      if (!database) return;
      for (const claim of await client.list(CLAIM, { owner: database })) {
        const name = claim.metadata.name.replace(/^data-/, '');
        const isSurplus = Number(name.split('-').at(-1)) >= database.spec.members;
        if (isSurplus && hasLeft(await client.get('Pod', { ...key, name }))) await client.delete(claim);
      }
      const set = await client.get<KubeObject<{ replicas: number }>>('StatefulSet', key);
      if (!set) await client.create(statefulSetOf(database));
      else if (set.spec.replicas !== database.spec.members)
        await client.patch(set, { spec: { replicas: database.spec.members } });
    },
  });
}

/** The fault: a pod can be marked and gone before any reconcile looks. */
export const faulty = operator((pod) => pod?.metadata.deletionTimestamp !== undefined);
export const mended = operator((pod) => pod === undefined);
