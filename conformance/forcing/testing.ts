// Traces for tests, which the general search finds and shrinks, and a certificate for a mock server.
import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';
import { node, workload } from '../../model/testing.ts';
import { explore } from '../../catalogue/testing.ts';
import { createTrace } from '../../traces/trace.ts';

export async function findTrace(objects, property, options = {}) {
  const search = { properties: [property], runs: 5000, failFast: true, shrunk: true, ...options };
  const { counterexamples } = await explore(objects, search);
  const found = counterexamples.find(({ finding }) => finding.property === property);
  if (!found) throw new Error(`the search did not break ${property}`);
  return createTrace(found, { seed: 1, run: found.run, length: 0, nodes: 0, pods: 0, message: '' });
}

export const nodes = (count, size = {}) => Array.from({ length: count }, (_, index) => node(`node-${index + 1}`, size));

export const watchGapTrace = () =>
  findTrace([...nodes(1), workload('ReplicaSet', 'web', { replicas: 1 })], 'no-lost-wakeup', {
    properties: ['replicas-converge', 'no-lost-wakeup'],
    faults: ['watch-break', 'pod-delete'],
  });

export const withScenario = (trace, change) => ({ ...trace, scenario: { ...trace.scenario, ...change } });

function der(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part, 'hex') : part)));
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

/** Self-signed for 127.0.0.1. Node can read X.509 but not write it. */
export function loopbackCertificate() {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const sequence = (...parts) => der(0x30, ...parts);
  const ecdsaWithSha256 = sequence(der(6, '2a8648ce3d040302'));
  const name = sequence(der(0x31, sequence(der(6, '550403'), der(12, Buffer.from('mock')))));
  const validity = sequence(der(0x17, Buffer.from('200101000000Z')), der(0x18, Buffer.from('99991231235959Z')));
  const altName = sequence(der(6, '551d11'), der(4, sequence(der(0x87, '7f000001'))));
  const key = publicKey.export({ type: 'spki', format: 'der' });
  const [version, serial, extensions] = [der(0xa0, der(2, '02')), der(2, '01'), der(0xa3, sequence(altName))];
  const body = sequence(version, serial, ecdsaWithSha256, name, validity, name, key, extensions);
  const signed = sequence(body, ecdsaWithSha256, der(3, '00', sign('sha256', body, privateKey)));
  return {
    cert: String(new X509Certificate(signed)),
    key: String(privateKey.export({ type: 'pkcs8', format: 'pem' })),
  };
}
