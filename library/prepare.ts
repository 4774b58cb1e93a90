// From the library's options to a loaded scenario and its launcher.
import { fileURLToPath } from 'node:url';
import type { ControllerOptions } from '../hosts/in-process/launcher.ts';
import { InputError } from '../manifests/input-error.ts';
import type { Input, Loaded, ScenarioOptions } from '../manifests/input.ts';
import { loadScenario } from '../manifests/load.ts';
import { unknown } from '../manifests/nearest.ts';
import { IN_CODE } from '../model/environment/scenario.ts';
import { modelProperties } from './own-properties.ts';
import { webhookLogic, withOwnWebhooks } from './own-webhooks.ts';
import type { Case, CheckOptions, Path, ReplayOptions, Step } from './types.ts';

const PASSED_ON = [
  ...['nodes', 'nodeSize', 'namespace', 'kubernetes', 'set', 'bugs', 'skip', 'ignore', 'faults', 'maxFaults', 'focus'],
  ...['values', 'release', 'helmWait', 'helmTimeout', 'baseline', 'command', 'survive', 'annotate'],
  ...['runs', 'time', 'seed', 'failFast', 'strict', 'workers'],
  ...['exhaustive', 'maxDelays', 'maxJumps', 'maxCreates', 'maxStates'],
];
const OTHERS = [
  'files',
  'objects',
  'steps',
  'controller',
  'mock',
  'verbose',
  'properties',
  'webhooks',
  'only',
  'out',
  'generate',
  'cases',
];
const KNOWN = [...PASSED_ON, ...OTHERS, 'hangAfter', 'onWarning'];

const isPath = (value: unknown): value is Path => typeof value === 'string' || value instanceof URL;

export function pathOf(path: Path): string {
  return typeof path === 'string' ? path : fileURLToPath(path);
}

export function controllerName({ controller }: ReplayOptions): string | undefined {
  return isPath(controller) ? pathOf(controller) : controller && IN_CODE;
}

export function mockName({ mock }: ReplayOptions): string | undefined {
  return isPath(mock) ? pathOf(mock) : mock && IN_CODE;
}

function stepOf(step: Step): NonNullable<ScenarioOptions['steps']>[number] {
  if (typeof step === 'string') return { do: step };
  const given = 'upgrade' in step ? step.upgrade : step.apply;
  if (!given)
    throw new InputError('expected a line such as "delete pod/a", { apply: manifests } or { upgrade: chart }', {
      file: 'steps',
    });
  const input = isPath(given) ? pathOf(given) : { objects: [given].flat() };
  return 'upgrade' in step ? { upgrade: input } : { then: input };
}

export function load(options: CheckOptions, drawn: Case = {}): Loaded {
  if (typeof options !== 'object' || Array.isArray(options))
    throw new InputError('expected options, such as { files: "app.yaml" }');
  const stray = Object.keys(options).find((name) => !KNOWN.includes(name));
  if (stray !== undefined) throw new InputError(unknown('option', stray, KNOWN));
  const objects = [...(options.objects ?? []), ...(drawn.objects ?? [])];
  const steps = [...(options.steps ?? []), ...(drawn.steps ?? [])];
  const inputs: Input[] = [...[options.files ?? []].flat().map(pathOf), ...(objects.length > 0 ? [{ objects }] : [])];
  const read = loadScenario(inputs, {
    ...Object.fromEntries(Object.entries(options).filter(([name]) => PASSED_ON.includes(name))),
    steps: steps.length > 0 ? steps.map(stepOf) : undefined,
    controller: controllerName(options),
    mock: mockName(options),
    properties: options.only,
    out: options.out || undefined,
  });
  const loaded = withOwnWebhooks(read, options.webhooks);
  const { scenario } = loaded;
  const ownProperties = (options.properties ?? []).map(({ name }) => name);
  if (ownProperties.length === 0) return loaded;
  return {
    ...loaded,
    scenario: { ...scenario, properties: [...scenario.properties, ...ownProperties], ownProperties },
  };
}

export function hostingOf(options: ReplayOptions): ControllerOptions & Required<Pick<ControllerOptions, 'onWarning'>> {
  const { controller, hangAfter, onWarning = (message) => console.warn(`kubeweave: ${message}`) } = options;
  const code = isPath(controller) ? undefined : controller;
  const webhooks = webhookLogic(options.webhooks, onWarning);
  return {
    code,
    mocks: isPath(options.mock) ? undefined : options.mock && [options.mock].flat(),
    policies: webhooks && { apiServer: { webhooks } },
    properties: modelProperties(options.properties),
    hangAfter,
    onWarning,
  };
}
