// The known ways in which the model's answers differ. Any other difference fails the comparison.
import { minorOf } from '../../model/releases/numbers.ts';

export interface Disagreement {
  readonly release: string;
  /** Such as `Pod create Container.image`. */
  readonly request: string;
  /** The body, as JSON. */
  readonly sent: string;
  /** Such as `code: 201, really 422`. */
  readonly difference: string;
  /** The messages of their refusals. */
  readonly model: string;
  readonly real: string;
}

/** All of its patterns must match. It holds for the releases `from` one, and `before` another. */
type Limit = Readonly<{ why: string; from?: number; before?: number; difference: RegExp }> &
  Readonly<Partial<Record<'request' | 'sent' | 'model' | 'real', RegExp>>>;

/** A create that is valid can still meet its namesake. */
const TAKEN = /^code: (20[01]|409), really 422$/;
const REFUSED = /^code: 422, really (20[01]|409)$/;
const CODE = /^code: /;

/** What the model leaves out on purpose. */
const NOT_MODELLED: readonly Limit[] = [
  { why: 'A CEL expression is not compiled when it is stored', difference: TAKEN, real: /compilation failed/ },
  {
    why: "A definition's schema is not decoded: a keyword of the wrong type is a 422, and an unknown or empty one is kept",
    request: /^CustomResourceDefinition \w+ CustomResource(Validation\.openAPIV3Schema|DefinitionVersion\.schema)$/,
    difference:
      /^code: (422|409|200), really (400|500)$|^body\.spec\.versions\.\d\.schema.*, really nothing$|^body\.metadata\.generation/,
  },
  {
    why: 'A deleted definition goes at once, with no finalizer',
    request: /^CustomResourceDefinition delete/,
    difference: /^(body\.|about)/,
  },
  { why: 'A FlowSchema gets no condition', request: /^FlowSchema /, difference: /status\.conditions\S*: .*"Dangling"/ },
  {
    why: 'A FlowSchema gets no condition',
    request: /^FlowSchema (status|strategic \S+status$)/,
    difference: /^code: (200|422), really 500$/,
    real: /merge key/,
  },
  {
    why: "A definition's schema is not decoded: a keyword of the wrong type is a 422, and an unknown or empty one is kept",
    request: /^CustomResourceDefinition (json|merge|strategic) \S+\.(openAPIV3Schema|schema)$/,
    difference: TAKEN,
    real: /patch: Invalid value/,
  },
  {
    why: 'An apply in autoscaling/v1 merges its target, as one in v2 does',
    request: /^HorizontalPodAutoscaler apply autoscaling\.v1\./,
    difference: TAKEN,
    real: /scaleTargetRef/,
  },
  {
    why: 'A pod with no account has the default one, which the real server is started without',
    difference: TAKEN,
    real: /when serviceAccountName is not set/,
  },
  { why: "A ResourceClaim's status is not validated", request: /^ResourceClaim status /, difference: TAKEN },
  { why: 'Any claim may have admin access to devices', difference: TAKEN, real: /adminAccess: Forbidden/ },
  {
    why: 'Any address family is taken, as the cluster may have it',
    difference: TAKEN,
    real: /not configured (on this cluster|for dual-stack)/,
  },
  {
    why: 'Any address is taken, as the cluster may have its range',
    difference: TAKEN,
    real: /failed to allocate IP .*(not in the valid range|does not match the current range)/,
  },
  {
    why: 'A full page has a `continue` only if another item is selected',
    request: /list .*limit=1/,
    difference: /^body\.metadata\.continue: nothing/,
  },
  {
    why: "A DaemonSet's metadata alone still has its template's generation",
    request: /^DaemonSet list /,
    difference: /annotations: \{"deprecated\.daemonset\.template\.generation":"1"\}, really nothing/,
  },
  {
    why: 'What autoscaling/v1 keeps in annotations is spelt as in v2',
    difference: /annotations\.autoscaling\.alpha\.kubernetes\.io\/[\w-]+: "/,
  },
];

/** Requests that no client means, to which upstream's answer is an accident of its code. */
const ACCIDENTS: readonly Limit[] = [
  { why: 'A dry run does not echo a selfLink', difference: /^body\.metadata\.selfLink: nothing/ },
  { why: 'A node port above 65535 is refused in a dry run too', difference: CODE, model: /odePort: .*from 1 to 65535/ },
  {
    why: 'A node port that repeats, or a health check port that is taken, is a 422 and not a 500',
    difference: /^code: 422, really 500$/,
    real: /HealthCheck NodePort|duplicate nodePort/,
  },
  {
    why: 'A number too large for 32 bits is refused in a patch, and does not wrap around',
    request: /^\w+ (apply|strategic) /,
    difference: CODE,
    model: /unmarshal number into \S+ of type int32/,
  },
  {
    why: 'Bytes are not taken as a list of numbers',
    difference: CODE,
    model: /unmarshal array into \S+ of type bytes/,
  },
  {
    why: 'A strategic patch may not empty the key of an item',
    request: /^\w+ strategic /,
    difference: /^code: 500, really 422$/,
    model: /declared merge key/,
  },
  { why: "A class's empty reclaimPolicy gets the default", difference: /^body\.reclaimPolicy: "Delete", really ""$/ },
  {
    why: 'A list of custom resources is refused for its Accept header before its options',
    request: /^Widget list /,
    difference: /^code: 406, really 4/,
  },
  {
    why: 'A null that a strategic patch or an apply puts in a list is dropped',
    request: /^\w+ (strategic|apply) /,
    sent: /[[,]null\]/,
    difference: /^code: |^body\./,
  },
  {
    why: 'A null that a patch puts in a map is dropped, and not a zero',
    request: /^\w+ (json|apply|strategic) /,
    sent: /:null/,
    difference: /, really ("0?"|\{"[\w./]+":"0?"\})$/,
  },
  {
    why: 'A null that a patch puts in a map is dropped, and not a zero',
    request: /^(ConfigMap|Secret) (json|apply|strategic) /,
    sent: /:null/,
    difference: TAKEN,
    real: /field is immutable/,
  },
  {
    why: 'A custom resource gets a 405 for a POST with a name, or a PUT with none',
    request: /^Widget (POST \/|PUT (&|$))/,
    difference: /^code: 405, really 4/,
  },
  {
    why: "An update of a Service's status in a missing namespace is a 404 for the Service",
    request: /^Service PUT \S+\/status/,
    difference: /^about: .*really " namespaces missing"$/,
  },
  {
    why: 'A LimitRange needs a name',
    request: /^LimitRange create /,
    difference: REFUSED,
    model: /metadata\.name: Required/,
  },
  { why: 'Where the real server panics, the model answers', difference: /^code: [45]\d\d, really 599$/ },
  { why: 'An empty list of policies gets the default', difference: TAKEN, real: /must specify at least one Policy/ },
  {
    why: 'A patch may empty apiVersion or kind',
    request: /^\w+ (json|merge) \S+\.(apiVersion|kind)$/,
    difference: /^code: 200, really 4/,
    real: /undeterminable|patch: Invalid value|is missing/,
  },
  {
    why: 'An update, or a definition, may have any generateName',
    request: /^\w+ (?!create)|^CustomResourceDefinition /,
    difference: TAKEN,
    real: /invalid: \[?metadata\.generateName/,
  },
  {
    why: 'A RuntimeClass with an impossible name is not found, and causes no 500',
    difference: /^code: (403|422), really 500$/,
    real: /resource name/,
  },
  {
    why: 'A flexVolume beside another source is refused',
    request: /PersistentVolumeSpec\.flexVolume/,
    difference: REFUSED,
  },
  {
    why: "A claim's source in another namespace is dropped from an update too",
    request: /^PersistentVolumeClaim (?!create)\w+ \S+\.(namespace|dataSourceRef)$/,
    difference: TAKEN,
  },
  {
    why: 'A field that is dropped or empty starts no generation',
    request: /^ResourceSlice |^NetworkPolicy |\.(deprecatedTopology|caBundle|clientConfig)$/,
    difference: /^body\.metadata\.generation: 1, really 2$/,
  },
  { why: "The paths in a policy's warnings are not parsed", difference: TAKEN, real: /fieldRef: .*invalid JSONPath/ },
];

/** Where the model keeps to a later release. */
const OF_OLDER_RELEASES: readonly Limit[] = [
  {
    why: 'Ephemeral containers in a template get no defaults',
    before: 34,
    request: /^StatefulSet /,
    difference: /ephemeralContainers\.\d\.\S+: nothing/,
  },
  {
    why: "A StatefulSet's claim needs a name",
    before: 34,
    difference: REFUSED,
    model: /volumeClaimTemplates\[\d\]\.metadata\.name: Required/,
  },
  {
    why: 'An AppArmor profile is not copied to annotations',
    from: 30,
    before: 34,
    difference: /annotations.*container\.apparmor\.security/,
  },
  {
    why: "The claims in a pod's status are validated, and not dropped",
    from: 33,
    before: 34,
    difference: REFUSED,
    model: /status\.resourceClaimStatuses/,
  },
  {
    why: "The group of a claim's source is validated",
    before: 29,
    difference: REFUSED,
    model: /dataSource(Ref)?\.apiGroup: Invalid/,
  },
  {
    why: 'An apply with managedFields and an unknown field is refused for the field',
    before: 34,
    difference: /^code: 500, really 400$/,
    real: /managedFields must be nil/,
  },
  {
    why: 'A resourceVersion that is no number is a 400 in a list',
    before: 33,
    request: /list resourceVersion=a$/,
    difference: /^code: 400, really 500$/,
  },
  {
    why: "Gated fields are dropped from a container's status too",
    before: 33,
    difference: /^body\.status\.\w*[cC]ontainerStatuses\.\d\.(resources|allocatedResources|user|volumeMounts): nothing/,
  },
  {
    why: 'A field behind a gate is dropped, where the release validates or keeps it',
    before: 34,
    request:
      /^CronJob \w+ JobSpec\.(successPolicy|podFailurePolicy|completionMode|suspend|managedBy)$|\.(volumeAttributesClassName|windowsOptions|selectableFields)$|Probe\.terminationGracePeriodSeconds$|^StatefulSet \w+ PersistentVolumeClaim(\.status|Spec\.dataSourceRef)$/,
    difference: /^code: (20[01]|409), really 422$|: nothing, really |generation: 1, really 2$/,
  },
  {
    why: 'A null or a zero that later releases leave out is not written',
    before: 31,
    difference:
      /(onExitCodes(\.containerName)?|onPodConditions|lastTransitionTime|parameters\.scope): \S+, really null$|(maxSurge|manualSelector): nothing, really (0|false)$/,
  },
  {
    why: "A CSIDriver's podInfoOnMount and fsGroupPolicy can change",
    before: 30,
    request: /^CSIDriver /,
    difference: TAKEN,
    real: /immutable/,
  },
  { why: "A revision's data must be an object", before: 33, request: /ControllerRevision\.data$/, difference: REFUSED },
  {
    why: 'A NetworkPolicy has no status',
    from: 24,
    before: 28,
    request: /^NetworkPolicy /,
    difference: /status: nothing, really \{\}$/,
  },
  {
    why: 'A NetworkPolicy has no status',
    from: 24,
    before: 28,
    request: /^NetworkPolicy (status |\w+ \S+\/status|\w+ \w+\.status)/,
    difference: /^(code|about): /,
  },
  {
    why: "A StatefulSet's name must be a DNS label",
    before: 27,
    request: /^StatefulSet /,
    difference: REFUSED,
    model: /invalid: metadata\.(name|generateName)/,
  },
  {
    why: 'A watch is opened, and the comparison reads no stream',
    before: 27,
    request: /list watch=true&sendInitialEvents/,
    difference: /^code: 200, really 599$|^body\./,
  },
  {
    why: 'A list from the cache is in order',
    before: 27,
    request: /list resourceVersion=0/,
    difference: /^body\.items\./,
  },
  {
    why: 'An apply that names another kind is a 400',
    before: 27,
    request: /apply \S+\.kind$/,
    difference: /^code: 400, really 500$/,
  },
  {
    why: 'DeleteOptions with no kind are taken for a collection',
    from: 25,
    before: 26,
    request: /deletecollection/,
    difference: /really 500$/,
    real: /no kind "DeleteOptions"|'Kind' is missing/,
  },
  {
    why: 'A seccomp profile is not copied to annotations',
    before: 25,
    difference: /annotations.*seccomp\.security\.alpha/,
  },
  {
    why: 'An unknown fieldValidation is ignored',
    from: 23,
    before: 25,
    difference: /really 422$/,
    real: /fieldValidation: Unsupported/,
  },
  {
    why: 'An ExternalName Service has no internal traffic policy',
    from: 22,
    before: 25,
    difference: /internalTrafficPolicy: nothing, really "Cluster"$/,
  },
  {
    why: 'A Job is tracked as in 1.22 and 1.24, and has no annotation for it',
    from: 23,
    before: 24,
    difference: /really .*batch\.kubernetes\.io\/job-tracking|job-tracking: nothing/,
  },
  { why: 'A probe cannot use gRPC', from: 23, before: 24, difference: /Probe\.grpc: nothing/ },
  {
    why: 'A field that is dropped or empty starts no generation',
    before: 24,
    request: /^(EndpointSlice|IngressClass|Job) /,
    difference: /^body\.metadata\.generation: 1, really 2$/,
  },
  {
    why: "An Event's series is validated in an update too",
    before: 24,
    request: /^Event (?!create)/,
    difference: REFUSED,
    model: /series/,
  },
  {
    why: 'Ephemeral containers in a spec are refused, and not dropped',
    before: 23,
    request: /ephemeralContainers$/,
    difference: /^code: 422, really 20|ephemeralContainers: /,
  },
  {
    why: 'A Service is allocated in a dry run too',
    before: 23,
    request: /^Service /,
    difference: /(clusterIPs?|[nN]odePort|ipFamilies|ipFamilyPolicy): \S+, really nothing$/,
  },
  {
    why: 'An update of a Service needs no resourceVersion or address, and can create it',
    before: 23,
    request: /^Service (?!create)/,
    difference: /^code: /,
    real: /must be specified for an update|can not be unset|clusterIP.*immutable|not found/,
  },
  {
    why: 'Server-side apply follows the schema of 1.22, when it became stable',
    before: 22,
    request: /^\w+ apply /,
    difference: /^code: \d+, really (500|599)$|^code: 500|: nothing, really /,
  },
  {
    why: "A Node's configSource is dropped",
    before: 22,
    request: /^Node \w+ \S*([cC]onfig|status$|spec$)/,
    difference: /^code: 20[01], really 422$|[cC]onfig\w*: nothing/,
  },
  {
    why: 'An Event about no namespace may be in `default`',
    before: 22,
    difference: TAKEN,
    real: /does not match event\.namespace/,
  },
  { why: 'A Namespace is labelled with its name', before: 21, difference: /kubernetes\.io\/metadata\.name/ },
  { why: 'A volume can be ephemeral', before: 21, request: /Volume\.ephemeral$/, difference: /^code: |ephemeral/ },
];

const LIMITS = [...NOT_MODELLED, ...ACCIDENTS, ...OF_OLDER_RELEASES];

export function limitOf(disagreement: Disagreement): string | undefined {
  const minor = minorOf(disagreement.release);
  const holds = ({ from = 0, before = Infinity, ...limit }: Limit): boolean =>
    minor >= from &&
    minor < before &&
    (['request', 'sent', 'difference', 'model', 'real'] as const).every(
      (part) => limit[part]?.test(disagreement[part]) ?? true,
    );
  return LIMITS.find(holds)?.why;
}
