import { expect, test } from 'vitest';
import { compareOperator } from './compare.ts';

test('the example operator brings a real control plane to the states that it brings the model to', async () => {
  const { model, real } = await compareOperator();
  expect(model.states.map(({ pods }) => pods)).toEqual([
    ['sale ready=True', 'shop ready=True'],
    ['sale ready=True', 'shop ready=True', 'shop ready=True'],
    ['shop ready=True', 'shop ready=True'],
  ]);
  expect(real.states).toEqual(model.states);
  console.log(`real: ${real.milliseconds.toFixed(0)} ms, model: ${model.milliseconds.toFixed(1)} ms`);
}, 400_000);
