import { expect, test } from 'vitest';
import { fromProtobuf } from './decode.ts';

// What kubectl 1.34 sent for `create deployment web --image=a --replicas=0 --port=80 -- run`, and for a budget.
const DEPLOYMENT =
  'azhzAAoVCgdhcHBzL3YxEgpEZXBsb3ltZW50ErUBCh8KA3dlYhIAGgAiACoAMgA4AEIAWgoKA2FwcBIDd2ViEoMBCAASDAoKCgNhcHASA3dlYhppChwKABIAGgAiACoAMgA4AEIAWgoKA2FwcBIDd2ViEkkSKwoBYRIBYRoDcnVuKgAyCgoAEAAYUCIAKgBCAGoAcgCAAQCIAQCQAQCiAQAaADIAQgBKAFIAWABgAGgAggEAigEAmgEAwgEAIgIKACgAOAAaDAgAEAAYACAAKAA4ABoAIgA=';
const BUDGET =
  'azhzAAogCglwb2xpY3kvdjESE1BvZERpc3J1cHRpb25CdWRnZXQSNgoRCgFhEgAaACIAKgAyADgAQgASFQoJCAEQABoDNTAlEggKBgoBYRIBYhoKCAAYACAAKAAwABoAIgA=';

const decoded = (text) => fromProtobuf(Buffer.from(text, 'base64'));

test('a zero stays only where Go has a pointer', () => {
  const labels = { app: 'web' };
  const containers = [{ name: 'a', image: 'a', command: ['run'], ports: [{ containerPort: 80 }], resources: {} }];
  const template = { metadata: { labels }, spec: { containers } };
  expect(decoded(DEPLOYMENT)).toEqual({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', labels },
    spec: { replicas: 0, selector: { matchLabels: labels }, template, strategy: {} },
    status: {},
  });
  expect(decoded(BUDGET).spec).toEqual({ minAvailable: '50%', selector: { matchLabels: { a: 'b' } } });
});

test('a body that is cut short is refused', () => {
  expect(() => decoded(DEPLOYMENT.slice(0, 100))).toThrow(RangeError);
});
