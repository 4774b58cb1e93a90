import { describe, expect, test } from 'vitest';
import { formatScript, parseScript } from '../../traces/scripts/runner/format.ts';
import { generatedFiles } from './generated.ts';
import { fillPage } from './pages.ts';
import { runScript } from '../../traces/scripts/runner/run-script.ts';

test.each(await generatedFiles('.'))('$path says what the model does', ({ written, current }) => {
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

  const page = (block, inside = '| old |') => `Text.\n<!-- ${block} -->\n${inside}\n<!-- end -->\n`;
  const filled = (block, commands = '$ get pods STATUS  # status') =>
    fillPage(page(block), 'a.md', run(commands).tables, '.');

  test("replaces a page's stale table", async () => {
    const table = '\n| Name | Status |\n| --- | --- |\n| web | Running |\n';
    expect(await filled('table status')).toBe(page('table status', table));
  });

  test('draws a write as a request, and each event that it causes as a reply', async () => {
    const text = await filled('diagram gone', '$ get pods\n$ delete pod web\n$ watches scheduler  # gone');
    expect(text).toMatch(/p0->>p1: deletes web with a grace.*\n {2}p1-->>p2: MODIFIED \(Terminating\)/);
  });

  test.each([
    ['table gone', 'no script gives the table gone'],
    ['diagram status', 'only a timeline or watches can be drawn'],
    ['story saved/gone', 'no saved trace is called gone'],
  ])('refuses the block %s', async (block, cause) => {
    await expect(filled(block)).rejects.toMatchObject({ message: expect.stringContaining(cause), place: { line: 2 } });
  });
});
