// Where a disk lands that is made before any pod has a node. Upstream: external-provisioner, pkg/controller/topology.go.
import { hashText } from '../../objects/equality.ts';
import { isKind } from '../../objects/kinds.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { ZONE_LABEL } from '../../objects/node.ts';
import { labelValue } from '../../objects/selectors.ts';
import { isAssumed, type StorageClass } from '../../objects/storage.ts';

/** Drivers of storage that serves the whole cluster over the network, or keeps copies across it. */
const ZONELESS_DRIVERS = /rbd|ceph|longhorn|portworx|pxd|openebs|linstor|iscsi|trident|vsphere|nutanix|synology|pure/i;

/** The zones of the input's own Nodes. Those of nodes that the loader made up tie down nothing. */
export function zonesOf(objects: readonly ApiObject[]): string[] {
  const nodes = objects.filter((object) => isKind(object, 'Node') && !isAssumed(object));
  return [...new Set(nodes.flatMap(({ metadata }) => labelValue(metadata.labels, ZONE_LABEL) ?? []))].sort();
}

/** Whether its disks are taken to reach every zone: it is made up, or its driver or its parameters say so. */
export function spansZones(storageClass: StorageClass): boolean {
  const { provisioner, parameters = {} } = storageClass;
  const isReplicated = Object.values(parameters).some((value) => /_ZRS$|^regional|high-availability$/i.test(value));
  return isAssumed(storageClass) || isReplicated || ZONELESS_DRIVERS.test(provisioner);
}

/**
 * The zones in the order that the provisioner prefers for this claim: a StatefulSet's ordinals take them in turn.
 * The driver is free to take any, as it does when the first is out of stock.
 */
export function byPreference(zones: readonly string[], claim: string): string[] {
  const [, stem = claim, ordinal = 0] = /([^-]+)-(\d{1,9})$/.exec(claim) ?? [];
  const first = ((hashText(stem) >>> 0) + Number(ordinal)) % zones.length;
  return [...zones.slice(first), ...zones.slice(0, first)];
}
