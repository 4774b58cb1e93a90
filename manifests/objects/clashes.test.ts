import { expect, test } from 'vitest';
import { load, ofKind, refusal } from '../testing.ts';

const service = (name: string, spec: string, metadata = ''): string => `apiVersion: v1
kind: Service
metadata: {name: ${name}${metadata}}
spec: {${spec}}
---
`;
const nodePort = (port: number): string => `type: NodePort, ports: [{port: 80, nodePort: ${port}}]`;
const address = (ip: string): string => `clusterIP: ${ip}, ports: [{port: 80}]`;

test('a node port that an earlier Service has is refused with both places, in any namespace', () => {
  const message = refusal(service('a', nodePort(30080)) + service('b', nodePort(30080), ', namespace: other'));
  expect(message).toMatch(/in.yaml:9: Service b: .*nodePort: .*already allocated, to Service a at in.yaml:1/);
});

test('so is an address', () => {
  expect(refusal(service('a', address('10.96.0.7')) + service('b', address('10.96.0.7')))).toMatch('10.96.0.7');
});

test.each([
  ['other ports', service('a', nodePort(30080)) + service('b', nodePort(30081)), 2],
  ['two headless Services', service('a', address('None')) + service('b', address('None')), 2],
  ['one Service written twice', service('a', nodePort(30080)).repeat(2), 1],
])('%s do not clash', (_name, input, count) => {
  expect(ofKind(load(input), 'Service')).toHaveLength(count);
});
