// Reads a trace file, which may be old, from a newer release, edited or cut short.
import * as z from 'zod';
import { properties } from '../invariants/index.ts';
import { InputError } from '../manifests/input-error.ts';
import { MAX_DEPTH, MAX_PODS, overLimit } from '../manifests/limits.ts';
import { demandsOf, sumOver, workloadVersions } from '../manifests/nodes/demands.ts';
import { decode } from '../manifests/objects/decode.ts';
import { allSettings } from '../manifests/options/settings.ts';
import { defects } from '../model/defects/index.ts';
import { RELEASES } from '../model/releases/index.ts';
import { faults } from '../model/environment/faults/index.ts';
import { allObjects } from '../model/environment/scenario.ts';
import { podsWanted } from '../model/environment/size.ts';
import { withDefaults } from '../model/kinds/defaults/index.ts';
import { kindDefinitions } from '../model/kinds/index.ts';
import { type FieldError, formatPath, validate } from '../model/kinds/validation/index.ts';
import { POLICY, POLICY_BINDING } from '../model/objects/admission-policy.ts';
import { POD_SECURITY } from '../model/objects/tenancy.ts';
import { allowedUnsafeSysctls, kubeletDelays } from '../model/kubelet/settings.ts';
import { idOf, kindOf, podTemplateOf } from '../model/objects/kinds.ts';
import type { ApiObject } from '../model/objects/meta.ts';
import { typeOfKind } from '../model/objects/schema/types.ts';
import { withSecretKeys } from './secret-keys.ts';
import { traceSchema } from './trace-schema.ts';
import { FORMAT, type Trace } from './trace.ts';

type Refuse = (cause: string) => never;

/** By format: how to turn a trace of that format into one of the next. */
const migrations: Readonly<Record<number, (trace: object) => object>> = {};

const envelope = z.looseObject({ apiVersion: z.literal('kubeweave/v1'), kind: z.literal('Trace') });

function parseJson(text: string, refuse: Refuse): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch {
    // The parser's message would quote the file, which may be any file.
    if (/"kind":\s*"Trace"/.test(text)) return refuse('the trace is not valid JSON: it was cut short or badly edited');
    return undefined;
  }
}

function migrate(value: unknown, refuse: Refuse): object {
  const header = envelope.safeParse(value);
  if (!header.success)
    return refuse('this is not a trace; `kubeweave check` takes manifests, and saves traces as JSON in .kubeweave/');
  const { format } = header.data;
  if (typeof format !== 'number' || !Number.isInteger(format)) return refuse('the trace has no format number');
  if (format > FORMAT)
    return refuse(`the trace has format ${format}, and this kubeweave reads up to ${FORMAT}: upgrade kubeweave`);
  let trace: object = header.data;
  for (let from = format; from < FORMAT; from++)
    trace = migrations[from]?.(trace) ?? refuse(`there is no trace format ${format}`);
  return { ...trace, format: FORMAT };
}

function checkNames({ scenario, finding }: Trace, own: readonly string[], refuse: Refuse): void {
  const check = (noun: string, names: readonly string[], known: readonly string[]): void => {
    const unknown = names.find((name) => !known.includes(name));
    if (unknown !== undefined)
      refuse(`the trace needs the ${noun} "${unknown}", which this kubeweave lacks; a newer one may have it`);
  };
  const ids = (list: readonly { id: string }[]): string[] => list.map(({ id }) => id);
  check('release', [scenario.kubernetes], RELEASES);
  check('bug', scenario.bugs, ids(defects));
  check('fault', scenario.faults, ids(faults));
  const lacking = scenario.ownProperties?.find((name) => name === finding.property && !own.includes(name));
  if (lacking) refuse(`the trace needs your own property "${lacking}": pass it to the library's replay()`);
  check(
    'property',
    [finding.property, ...scenario.properties],
    [...ids(properties), ...(scenario.ownProperties ?? [])],
  );
  check(
    'setting',
    Object.keys(scenario.settings),
    allSettings.map(({ name }) => name),
  );
  // It would pass, whatever happened.
  if (!scenario.properties.includes(finding.property))
    refuse(`the trace is damaged: scenario.properties lacks ${finding.property}, which is what failed`);
}

/** An operation can ask for more pods than a replay could ever make. */
function podsEverWanted({ objects, operations }: Trace['scenario'], refuse: Refuse): number {
  try {
    return sumOver(demandsOf(workloadVersions(objects, operations)), ({ replicas }) => replicas);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    return refuse('the trace is damaged: scenario.operations: a patch gives a field the wrong type');
  }
}

/** Traces of model version 2 may hold these. The API server refuses them again when the run starts. */
function wasOnceTaken(kind: string, { path }: FieldError): boolean {
  if (kind === 'Namespace') return String(path[2]).startsWith(POD_SECURITY);
  return path[0] !== 'metadata' && ['RuntimeClass', POLICY, POLICY_BINDING].includes(kind);
}

/** The model and the reports trust their objects, as the loader has checked them. */
export function damageIn(objects: readonly ApiObject[]): string | undefined {
  for (const object of objects) {
    const kind = kindOf(object);
    // An earlier release took anything in a kind that no component acts on, and so only its metadata must be sound.
    const asKind = kindDefinitions.get(kind)?.gaps ? kind : '';
    const invalid = (): FieldError | undefined =>
      validate(asKind, withDefaults(asKind, object)).find((each) => !wasOnceTaken(kind, each));
    const error = decode(object, typeOfKind(asKind)).errors[0] ?? invalid();
    if (error) return `${idOf(object)}: ${formatPath(error.path)}: ${error.message}`;
  }
  return undefined;
}

function checkScenario({ scenario }: Trace, refuse: Refuse): void {
  for (const { name, type } of allSettings) {
    const text = scenario.settings[name];
    if (text !== undefined && type.parse(text) === undefined)
      refuse(`the trace is damaged: scenario.settings.${name}: expected ${type.expected}`);
  }
  const damage = damageIn(allObjects(scenario));
  if (damage) refuse(`the trace is damaged: ${damage}`);
  const pods = Math.max(podsWanted(scenario.objects), podsEverWanted(scenario, refuse));
  if (pods > MAX_PODS) refuse(`the trace is damaged: ${overLimit(pods, MAX_PODS, 'pods')}`);
}

function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  // A scenario holds objects that the loader allowed to be deep themselves.
  return depth > 2 * MAX_DEPTH || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

/** Before model version 3 kubelets read no probes or sysctls and lost no races, and a trace's steps hold only with such kubelets. */
function withKubeletOfItsTime(trace: Trace): Trace {
  if (trace.modelVersion >= 3) return trace;
  const sysctls = allObjects(trace.scenario).flatMap(
    (each) => podTemplateOf(each)?.spec.securityContext?.sysctls ?? [],
  );
  const settings = {
    [kubeletDelays.name]: 'false',
    ...(sysctls.length > 0 && { [allowedUnsafeSysctls.name]: sysctls.map(({ name }) => name).join() }),
    ...trace.scenario.settings,
  };
  return { ...trace, scenario: { ...trace.scenario, settings } };
}

/** Throws an InputError that names `file`. `own` names the user's properties that are at hand. */
export function parseTrace(text: string, file: string, own: readonly string[] = []): Trace {
  const refuse: Refuse = (cause) => {
    throw new InputError(cause, { file });
  };
  const value = migrate(parseJson(text, refuse), refuse);
  if (isTooDeep(value)) refuse('the trace is damaged: it is nested too deeply');
  const [issue] = traceSchema.safeParse(value).error?.issues ?? [];
  if (issue) refuse(`the trace is damaged: ${z.core.toDotPath(issue.path)}: ${issue.message}`);
  // Not the schema's copy, whose fields are in another order: a template's hash names pods.
  const trace = value as Trace;
  checkNames(trace, own, refuse);
  checkScenario(trace, refuse);
  return withKubeletOfItsTime(trace.modelVersion < 3 ? withSecretKeys(trace) : trace);
}
