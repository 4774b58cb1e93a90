// Component flags, under their upstream names. A component declares its own; model/assembly.ts lists them all.
import { parseDuration } from './time.ts';

/** The flags that the user set, as text. */
export type Settings = Readonly<Record<string, string>>;

export interface Setting<T> {
  readonly name: string;
  readonly summary: string;
  readonly default: string;
  readonly type: SettingType<T>;
}

export interface SettingType<T> {
  /** What a valid value looks like, to follow "expected". */
  readonly expected: string;
  parse(text: string): T | undefined;
}

export const durationType: SettingType<number> = { expected: 'a duration such as 40s', parse: parseDuration };

export const countType: SettingType<number> = {
  expected: 'a whole number',
  parse: (text) => (/^\d{1,15}$/.test(text) ? Number(text) : undefined),
};

export const booleanType: SettingType<boolean> = {
  expected: 'true or false',
  parse: (text) => (text === 'true' || text === 'false' ? text === 'true' : undefined),
};

export const listType: SettingType<readonly string[]> = {
  expected: 'a comma-separated list',
  parse: (text) => text.split(',').flatMap((item) => item.trim() || []),
};

/** Settings are checked when a scenario is loaded, so a bad value here is a programming error. */
export function readSetting<T>(settings: Settings, setting: Setting<T>): T {
  const value = setting.type.parse(settings[setting.name] ?? setting.default);
  if (value === undefined) throw new RangeError(`${setting.name}: expected ${setting.type.expected}`);
  return value;
}
