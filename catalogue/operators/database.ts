// What the three operators share: a Database, and the StatefulSet that runs it.
import { type KubeObject, ownedBy } from '../../hosts/in-process/define.ts';

export type Database = KubeObject<{ members: number; storage: string }>;
export type Claim = KubeObject<{ resources: { requests: { storage: string } } }>;
export type StatefulSet = KubeObject<{ replicas: number; volumeClaimTemplates: Claim[] }>;

export const CLAIM = 'PersistentVolumeClaim';

/** The Database owns the claims too, so that they go when it does. */
export function statefulSetOf(database: Database): StatefulSet {
  const { name, namespace } = database.metadata;
  const labels = { database: name };
  const ownerReferences = [ownedBy(database)];
  const claim = {
    apiVersion: 'v1',
    kind: CLAIM,
    metadata: { name: 'data', ownerReferences },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: database.spec.storage } } },
  };
  const spec = {
    replicas: database.spec.members,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: 'main', image: 'database:1' }] } },
    volumeClaimTemplates: [claim],
  };
  return { apiVersion: 'apps/v1', kind: 'StatefulSet', metadata: { name, namespace, ownerReferences }, spec };
}
