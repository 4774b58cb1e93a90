// `--set NAME=VALUE`.
import { quote } from '../../model/kinds/validation/errors.ts';
import { componentSettings } from '../../model/assembly.ts';
import { controllers } from '../../model/controllers/index.ts';
import { controllersSetting, isNamed } from '../../model/controllers/manager.ts';
import { assumeMissingSetting } from '../../model/environment/assumed-objects.ts';
import { upstreamControllers } from '../../model/controllers/upstream.ts';
import { clashOfDurations } from '../../model/environment/election/settings.ts';
import { durationType, readSetting, type Setting, type Settings } from '../../model/objects/settings.ts';
import { InputError } from '../input-error.ts';
import type { Notice } from '../input.ts';
import { nearest, unknown } from '../nearest.ts';
import type { Options } from './options.ts';

const podEvictionTimeout: Setting<number> = {
  name: 'pod-eviction-timeout',
  summary:
    'It is gone from Kubernetes: a pod leaves a lost node when its tolerationSeconds for the not-ready and unreachable ' +
    'taints run out. Set those, or default-not-ready-toleration-seconds and default-unreachable-toleration-seconds.',
  default: '',
  type: durationType,
};

/** Every name that `--set` takes. */
export const allSettings: readonly Setting<unknown>[] = [
  ...componentSettings,
  assumeMissingSetting,
  podEvictionTimeout,
];

const UPSTREAM_NAMES = upstreamControllers.flatMap(({ aliases }) => aliases);

function checkControllers(settings: Settings, options: Options, notices: Notice[]): void {
  const place = options.placeOf('set', controllersSetting.name);
  const modelled = controllers.map(({ name }) => name.replace(/-controller$/, ''));
  for (const choice of readSetting(settings, controllersSetting)) {
    const name = choice.replace(/^-/, '');
    if (choice === '*' || controllers.some((definition) => isNamed(definition, name))) continue;
    const short = name.replace(/-controller$/, '');
    if (!UPSTREAM_NAMES.includes(short) && !UPSTREAM_NAMES.includes(name)) {
      const guess = nearest(short, UPSTREAM_NAMES);
      throw new InputError(unknown('controller', short, guess ? [...modelled, guess] : modelled), place);
    }
    notices.push({
      level: 'note',
      message: `the ${short} controller is not modelled, so ${choice} changes nothing`,
      place,
    });
  }
}

export function settingsOf(options: Options, notices: Notice[], hasChart: boolean): Settings {
  const names = [...new Set(allSettings.map(({ name }) => name))];
  const settings: Record<string, string> = {};
  for (const [name, value] of Object.entries(options.set ?? {})) {
    const place = options.placeOf('set', name);
    const refuse = (cause: string): never => {
      throw new InputError(cause, place);
    };
    const setting = allSettings.find((each) => each.name === name);
    // No setting has a dot or a capital, and most of a chart's values have.
    if (!setting && (/[.A-Z]/.test(name) || (hasChart && !nearest(name, names))))
      return refuse(`${quote(name)} is no component's flag; a chart's values go in a file, with -f`);
    if (!setting) return refuse(unknown('setting', name, names));
    const text = String(value);
    if (setting.type.parse(text) === undefined)
      refuse(`${name}: expected ${setting.type.expected}, not ${quote(text)}`);
    if (setting !== podEvictionTimeout) settings[name] = text;
    else notices.push({ level: 'note', message: `${name} changes nothing. ${setting.summary}`, place });
  }
  const clash = clashOfDurations(settings);
  if (clash) throw new InputError(clash.cause, options.placeOf('set', clash.name));
  checkControllers(settings, options, notices);
  return settings;
}
