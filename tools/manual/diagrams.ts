// A script's `timeline` or `watches` as a Mermaid sequence diagram.
import { LineError } from '../../manifests/lines/words.ts';
import { label } from '../../report/markdown/mermaid.ts';
import { API_SERVER, inLaneOrder } from '../../report/traffic.ts';
import { NOTHING } from '../../traces/scripts/runner/columns.ts';
import type { Table } from '../../traces/scripts/runner/look.ts';

const WIDTH = 32;

type Message = Readonly<{ from: string; to: string; text: string; time?: string }>;

function writesAndEvents({ header, rows }: Table): Message[] {
  const watchers = header.slice(2).map((title) => title.replace(/ GETS$/, '').toLowerCase());
  return rows.flatMap(([who = '', write = '', ...events]) => [
    { from: who, to: API_SERVER, text: write },
    ...events.flatMap((text, index) => (text === NOTHING ? [] : { from: API_SERVER, to: watchers[index] ?? '', text })),
  ]);
}

/** What happens to a machine is no request. */
function timedWrites({ rows }: Table): Message[] {
  return rows.map(([time, from = '', text = '']) => ({
    from,
    to: /^(power|pressure)/.test(text) ? from : API_SERVER,
    text,
    time,
  }));
}

export function diagramOf(table: Table): string[] {
  const read = { WRITE: writesAndEvents, WHO: timedWrites }[table.header[1] ?? ''];
  if (!read) throw new LineError('only a timeline or watches can be drawn');
  const messages = read(table);
  const lanes = inLaneOrder(messages.flatMap(({ from, to }) => [from, to]));
  const id = (lane: string): string => `p${lanes.indexOf(lane)}`;
  const body = messages.flatMap(({ from, to, text, time }, index) => [
    ...(time && time !== messages[index - 1]?.time ? [`Note over p0,p${lanes.length - 1}: ${label(time, WIDTH)}`] : []),
    from === to
      ? `Note over ${id(from)}: ${label(text, WIDTH)}`
      : `${id(from)}${from === API_SERVER ? '-->>' : '->>'}${id(to)}: ${label(text, WIDTH)}`,
  ]);
  const participants = lanes.map((lane) => `participant ${id(lane)} as ${label(lane, WIDTH)}`);
  return ['sequenceDiagram', ...[...participants, ...body].map((line) => `  ${line}`)];
}
