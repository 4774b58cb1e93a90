import { expect, test } from 'vitest';
import { Output } from './output.ts';

function ended(text: string, code = 1) {
  const output = new Output();
  output.add(Buffer.from(`started\n${text}`));
  return { end: output.endWith(code), rest: output.take() };
}

const GO = 'panic: runtime error: nil map\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:12 +0x1d\n';
const PYTHON = `Traceback (most recent call last):
  File "/src/main.py", line 9, in <module>
    run()
  File "/src/main.py", line 4, in run
    raise ApiException(status=503)
ApiException: (503)
Reason: Service Unavailable`;
const NODE = 'TypeError: x is undefined\n    at run (/src/main.js:3:9)\n\nNode.js v22.1.0\n';

test.each([
  [GO, 'panic', 'runtime error: nil map', ['/src/main.go:12']],
  [PYTHON, 'ApiException', '(503)', ['/src/main.py:4', '/src/main.py:9']],
  [NODE, 'TypeError', 'x is undefined', ['run (/src/main.js:3:9)']],
])('uncaught error %# is told from an exit', (text, name, message, stack) => {
  expect(ended(text)).toEqual({ end: { how: 'threw', name, message, stack }, rest: ['started'] });
  expect(ended(text, 0).end).toEqual({ how: 'exited', code: 0 });
});

test("an exit keeps its log, without a logger's colours and tabs", () => {
  expect(ended('\x1b[31mError\x1b[0m\tlease lost')).toEqual({
    end: { how: 'exited', code: 1 },
    rest: ['started', 'Error lease lost'],
  });
});
