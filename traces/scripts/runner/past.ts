// The commands that show what has happened since the script last looked.
import { LineError } from '../../../manifests/lines/words.ts';
import type { Change } from '../../../model/apiserver/store.ts';
import type { Fact, FactOf } from '../../../model/client/facts.ts';
import { USER } from '../../../model/environment/world.ts';
import { splitId } from '../../../model/objects/kinds.ts';
import type { ApiObject } from '../../../model/objects/meta.ts';
import type { Pod } from '../../../model/objects/pod.ts';
import { SECOND } from '../../../model/objects/time.ts';
import { podStatus } from '../../../model/kinds/columns/pod-status.ts';
import { objectNews } from '../../../report/wording/object-news.ts';
import { Weight } from '../../../report/wording/remark.ts';
import { NOTHING, parseColumn } from './columns.ts';
import { type Look, parseKind } from './look.ts';
import type { Session } from './session.ts';

type Write = FactOf<'write'> & Readonly<{ time: number }>;

function clock({ world }: Session, time: number): string {
  const seconds = Math.floor((time - world.config.scenario.start) / SECOND);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

function writesOf({ log }: Session, kind: string): Write[] {
  return log.flatMap(({ time, facts }) =>
    facts.flatMap((fact) => (fact.type === 'write' && fact.change.kind === kind ? { ...fact, time } : [])),
  );
}

function actorName(actor: string): string {
  return actor.replace(/-controller$/, '');
}

/** What comes after a colon is a message, which a timeline has no room for. */
function brief(text: string): string {
  return text.replace(/: .*/, '').replaceAll('node.kubernetes.io/', '');
}

/** A delete that needs no kubelet takes two writes, which a timeline shows as one. */
function netWrites(facts: readonly Fact[]): FactOf<'write'>[] {
  const writes: FactOf<'write'>[] = [];
  for (const fact of facts) {
    if (fact.type !== 'write') continue;
    const last = writes.at(-1)?.change;
    if (fact.change.next || last?.kind !== fact.change.kind || last.key !== fact.change.key) writes.push(fact);
    else writes.splice(-1, 1, { ...fact, change: { ...fact.change, previous: last.previous } });
  }
  return writes;
}

const timeline: Look = (session, args) => {
  const kinds = args.words.splice(0).map(parseKind);
  const least = args.isOn('all') ? Weight.routine : Weight.minor;
  const insiders = args.text('inside')?.split(',');
  const writers = args.text('by')?.split(',');
  const rows = session.log.flatMap(({ time, action, facts, remarks }) => {
    const row = (actor: string, text: string): string[] => [clock(session, time), actorName(actor), brief(text)];
    const thoughts = (insiders?.includes(action.actor) ? remarks : [])
      .filter(({ inner, about }) => inner && about.some((id) => kinds.includes(splitId(id).kind)))
      .filter(({ weight }) => weight >= least)
      .map(({ text }) => text);
    const writes = netWrites(facts).flatMap(({ actor, change: { kind, previous, next } }) => {
      if (!kinds.includes(kind) || writers?.includes(actorName(actor)) === false) return [];
      const { did, weight } = objectNews(previous, next);
      return weight >= least ? [row(actor, did)] : [];
    });
    const unseen = action.verb === 'do' && /^(power|pressure)/.test(action.subject ?? '');
    return [
      ...(unseen ? [row(USER, action.subject ?? '')] : []),
      ...(thoughts.length > 0 ? [row(action.actor, thoughts.join('; '))] : []),
      ...writes,
    ];
  });
  return { header: ['TIME', 'WHO', 'WHAT'], rows };
};

function body(object: ApiObject): string {
  const pod = object as Pod;
  return `${podStatus(pod)}${pod.spec.nodeName && pod.status?.phase === 'Pending' ? ', bound' : ''}`;
}

/** Beside a watch's events, the fields of a delete matter. */
function describeWrite({ previous, next }: Change): string {
  const grace = next?.metadata.deletionGracePeriodSeconds;
  if (!next || grace === previous?.metadata.deletionGracePeriodSeconds) return brief(objectNews(previous, next).did);
  return `deletes ${next.metadata.name} with a grace period of ${grace}s`;
}

/** The events that each process's informer has really been given, beside the write that caused them. */
const watches: Look = (session, args) => {
  const only = args.text('pod');
  const processes = args.words.splice(0);
  const columns = processes.map((process) => {
    if (!session.world.processes.has(process)) throw new LineError(`there is no process "${process}"`);
    const deltas = session.log.flatMap(({ facts }) =>
      facts.flatMap((fact) => (fact.type === 'delivered' && fact.process === process ? fact.delta : [])),
    );
    return new Map(deltas.map((delta) => [delta.object.metadata.resourceVersion, delta]));
  });
  const rows = writesOf(session, 'Pod')
    .filter(({ change }) => only === undefined || session.nicknames.shorten(change.key) === `default/${only}`)
    .map(({ actor, change }) => [
      actorName(actor),
      describeWrite(change),
      ...columns.map((received) => {
        const delta = received.get(String(change.revision));
        return delta ? `${delta.type} (${body(delta.object)})` : NOTHING;
      }),
    ]);
  return { header: ['WHO', 'WRITE', ...processes.map((process) => `${process.toUpperCase()} GETS`)], rows };
};

/** One column of each object, with a row for every change. */
const history: Look = (session, { words }) => {
  const kind = parseKind(words.shift());
  const { cell } = parseColumn(kind, words.shift() ?? '');
  const writes = writesOf(session, kind);
  const values = new Map<string, string>();
  for (const { change, time } of writes)
    if (!values.has(change.key)) values.set(change.key, change.previous ? cell(change.previous, time) : NOTHING);
  const keys = [...values.keys()].sort((a, b) =>
    session.nicknames.shorten(a).localeCompare(session.nicknames.shorten(b)),
  );
  const rows = writes.flatMap(({ change: { key, next }, time }) => {
    const value = next ? cell(next, time) : NOTHING;
    if (values.get(key) === value) return [];
    values.set(key, value);
    return [[clock(session, time), ...keys.map((each) => values.get(each) ?? NOTHING)]];
  });
  return { header: ['TIME', ...keys.map((key) => key.replace(/.*\//, ''))], rows };
};

export const pastLooks: Readonly<Record<string, Look>> = { timeline, watches, history };
