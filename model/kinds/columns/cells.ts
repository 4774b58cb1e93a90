// What the columns of several kinds share.
import { type ApiObject, isTerminating, type Timestamp } from '../../objects/meta.ts';
import type { PersistentVolume, PersistentVolumeClaim } from '../../objects/storage.ts';
import { fromTimestamp, SECOND } from '../../objects/time.ts';

export type Cell = string | number | undefined;

export type Columns<T> = Readonly<Record<string, (object: T, now: number) => Cell>>;

export const EMPTY_CELL = '<none>';

/** As kubectl rounds it: two units while the larger is small. */
export function age(since: Timestamp | undefined, now: number): string {
  if (since === undefined) return EMPTY_CELL;
  const seconds = Math.max(0, Math.floor((now - fromTimestamp(since)) / SECOND));
  const [minutes, hours, days] = [60, 3600, 86_400].map((unit) => Math.floor(seconds / unit)) as [
    number,
    number,
    number,
  ];
  const rest = (amount: number, unit: string): string => (amount > 0 ? amount + unit : '');
  if (seconds < 120) return `${seconds}s`;
  if (minutes < 180) return `${minutes}m${minutes < 10 ? rest(seconds % 60, 's') : ''}`;
  if (hours < 48) return `${hours}h${hours < 8 ? rest(minutes % 60, 'm') : ''}`;
  return `${days}d${days < 8 ? rest(hours % 24, 'h') : ''}`;
}

export const AGE = ({ metadata }: ApiObject, now: number): Cell => age(metadata.creationTimestamp, now);

/** The first three, as kubectl cuts a list. */
export function firstThree(items: readonly Cell[] = []): string {
  return (items.slice(0, 3).join(',') || EMPTY_CELL) + (items.length > 3 ? ` + ${items.length - 3} more...` : '');
}

export function storageStatus(object: PersistentVolume | PersistentVolumeClaim): Cell {
  return isTerminating(object) ? 'Terminating' : object.status?.phase;
}

export function accessModesCell(modes: readonly string[] = []): string {
  return modes.map((mode) => mode.replace('Many', 'X').replace(/[a-z]/g, '')).join(',') || EMPTY_CELL;
}
