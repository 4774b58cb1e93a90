// What the live test of Helm and the test against its recording share.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const TIMEOUT = '10s';
export const RECORDING = join(import.meta.dirname, '../recordings/helm.json');
export const KINDS = ['ConfigMap', 'ServiceAccount', 'Service', 'Deployment', 'Job', 'NetworkPolicy'];

/** By case, for each command: its creates and deletes in order, and last whether it succeeded. */
export const readOutcomes = () => JSON.parse(readFileSync(RECORDING, 'utf8'));

export const textOf = (objects) => objects.map((object) => JSON.stringify(object)).join('\n---\n');

/** Nothing for an object that no chart of the case has. */
export function describe({ charts }, verb, { kind, metadata: { name } }) {
  const isOwn = (object) => object.kind === kind && object.metadata.name === name;
  return Object.values(charts).flat().some(isOwn) ? [`${verb} ${kind}/${name}`] : [];
}

export const commandsOf = ({ charts, commands = [] }) => [`install demo ${Object.keys(charts)[0]}`, ...commands];

export const lineOf = (command) => (command.startsWith('kubectl ') ? command : `helm ${command}`).split(' ');
