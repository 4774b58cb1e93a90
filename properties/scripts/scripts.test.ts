import { describe, expect, test } from 'vitest';
import { formatScript, parseScript } from './format.ts';
import { generatedFiles } from './generated.ts';
import { fillPage } from './pages.ts';
import { runScript } from './run-script.ts';

test.each(generatedFiles('.'))('$path says what the model does', ({ written, current }) => {
  expect(current, 'if the change is right: npm run update').toBe(written.replaceAll('\r\n', '\n'));
});

describe('the runner', () => {
  const pod = '{ apiVersion: v1, kind: Pod, metadata: { name: web }, spec: { containers: [{ name: c, image: i }] } }\n';
  const run = (commands) => runScript(parseScript(pod + commands, 'a.txt'));

  test('replaces wrong output and keeps the rest', () => {
    const script = (output) => `$ get pods STATUS  # status\n${output}\n\n# Gone.\n$ delete pod web\n`;
    expect(formatScript(run(script('web Pending')).script)).toBe(pod + script('NAME   STATUS\nweb    Running'));
  });

  test.each([
    ['$ get pods COLOUR', 'no column COLOUR'],
    ['$ get gadgets', 'no kind "gadgets"'],
    ['$ timeline pods --sideways', 'no flag'],
    ['$ hold scheduler Gadget', 'no component or watch'],
    ['$ release scheduler', 'is not held'],
    ['$ apply -f later.yaml', 'no section'],
    ['$ dleete pod web', 'a line begins with'],
    ['$ refused delete pod web', 'was not refused'],
  ])('refuses %s, and records nothing', (line, cause) => {
    expect(() => run(line)).toThrow(cause);
    expect(() => run(line)).toThrow(expect.objectContaining({ place: { file: 'a.txt', line: 2 } }));
  });

  test("replaces a page's stale table, and refuses one that no script gives", () => {
    const page = 'Text.\n<!-- table status -->\n| old |\n<!-- end -->\n';
    expect(fillPage(page, 'a.md', run('$ get pods STATUS  # status').tables)).toBe(
      'Text.\n<!-- table status -->\n\n| Name | Status |\n| --- | --- |\n| web | Running |\n\n<!-- end -->\n',
    );
    expect(() => fillPage(page, 'a.md', new Map())).toThrow('no script gives the table status');
  });
});
