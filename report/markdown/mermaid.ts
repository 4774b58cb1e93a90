// A story as a Mermaid sequence diagram.
import { clip } from '../clip.ts';
import type { Passage } from '../folding.ts';
import type { Story, StoryStep } from '../story.ts';
import { printable, Terminal } from '../terminal.ts';
import { API_SERVER, arrowOf, inLaneOrder } from '../traffic.ts';

/** Mermaid refuses 50,000 characters, and GitHub shrinks a long diagram until nobody can read it. */
const MOST_PASSAGES = 40;
const LONGEST_LABEL = 140;
/** Translucent, to suit both of GitHub's themes. */
const FAILING = 'rgba(248, 81, 73, 0.2)';

/** Whatever could mean something to Mermaid becomes a numbered entity. */
export function label(text: string, columns: number): string {
  return new Terminal({ color: false, columns })
    .hanging('', clip(printable(text), LONGEST_LABEL))
    .map((line) => line.replace(/[^a-z\d ,.'()/=\u2026-]/giu, (character) => `#${character.codePointAt(0)};`))
    .join('<br/>');
}

function abridged(passages: readonly Passage<StoryStep>[]): readonly Passage<StoryStep>[] {
  if (passages.length <= MOST_PASSAGES) return passages;
  const head = passages.slice(0, MOST_PASSAGES / 4);
  const tail = passages.slice(1 - (MOST_PASSAGES * 3) / 4);
  const [from = 0, to = 0] = [passages[head.length], tail[0]].map((passage) => passage && firstStep(passage));
  return [...head, { from, to: to - 1, summary: 'left out of the diagram' }, ...tail];
}

function firstStep(passage: Passage<StoryStep>): number {
  return 'step' in passage ? passage.step.number : passage.from;
}

export function sequenceDiagram({ passages: all, lap, failingStep, ending }: Story): string[] {
  const passages = abridged(all);
  const lanes = inLaneOrder(passages.flatMap((passage) => ('step' in passage ? passage.step.actor : [])));
  const id = (lane: string): string => `p${lanes.indexOf(lane)}`;
  const across = (text: string): string =>
    `Note over ${lanes.length > 1 ? `p0,p${lanes.length - 1}` : 'p0'}: ${label(text, Math.max(30, 22 * lanes.length))}`;

  const drawn = ({ number, actor, text, facts }: StoryStep): string => {
    const arrow = arrowOf(facts);
    // On an arrow from the API server, the text would seem to be of that.
    const words = label(`${number}. ${arrow && arrow.type !== 'request' ? `${actor} ` : ''}${text}`, 32);
    if (!arrow) return `Note over ${id(actor)}: ${words}`;
    const head = arrow.failed ? 'x' : '>>';
    const own = id(actor);
    const server = id(API_SERVER);
    return arrow.type === 'request' ? `${own}-${head}${server}: ${words}` : `${server}--${head}${own}: ${words}`;
  };
  const linesOf = (passage: Passage<StoryStep>): string[] => {
    if (!('step' in passage)) return [across(`steps ${passage.from}-${passage.to}, ${passage.summary}`)];
    const line = drawn(passage.step);
    return passage.step.number === failingStep ? [`rect ${FAILING}`, `  ${line}`, 'end'] : [line];
  };

  const inLap = (passage: Passage<StoryStep>): boolean => lap !== undefined && firstStep(passage) >= lap.from;
  const loop = passages.filter(inLap).flatMap(linesOf);
  const body = [
    ...lanes.map((lane) => `participant ${id(lane)} as ${label(lane, 30)}`),
    ...passages.filter((passage) => !inLap(passage)).flatMap(linesOf),
    ...(lap && loop.length > 0
      ? [`loop steps ${lap.from}-${lap.to} repeat without end`, ...loop.map((line) => `  ${line}`), 'end']
      : []),
    ...(ending ? [across(ending)] : []),
  ];
  return ['sequenceDiagram', ...body.map((line) => `  ${line}`)];
}
