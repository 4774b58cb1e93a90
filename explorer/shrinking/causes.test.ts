import { expect, test } from 'vitest';
import { node, pod, scenario } from '../../model/testing.ts';
import { settle } from '../../run/fair.ts';
import { modelLauncher } from '../../run/run.ts';
import { Recorder, withoutFuture } from './causes.ts';

const start = modelLauncher()(scenario([node('node-1'), pod('a'), pod('b')]));
const recorder = new Recorder();
const run = await start(recorder.observe);
await settle(run);
const links = recorder.links(run.history);
const bindOf = (name) =>
  links.findIndex(({ action }) => action.actor === 'scheduler' && action.verb === 'send' && action.subject === name);

test('every cause lies before its step', () => {
  expect(links.flatMap(({ causes }) => causes).length).toBeGreaterThan(0);
  links.forEach(({ causes }, place) => causes.forEach((cause) => expect(cause).toBeLessThan(place)));
});

test("a bind takes with it the kubelet's hearing of that pod, and nothing of another pod", () => {
  const left = withoutFuture(links, [bindOf('default/b')]);
  const about = (actions, subject) => actions.filter((action) => action.subject === subject);
  const first = run.history.find(({ actor, subject }) => actor === 'kubelet/node-1' && subject === 'default/b');
  expect(first.verb).toBe('deliver');
  expect(left).not.toContain(first);
  expect(about(left, 'default/a')).toEqual(about(run.history, 'default/a'));
});
