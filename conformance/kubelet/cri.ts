// Serves the Container Runtime Interface, v1, on a socket. Only the messages and fields that are used are declared.
import { promisify } from 'node:util';
import { Server, ServerCredentials, type ServerUnaryCall, type sendUnaryData, status } from '@grpc/grpc-js';
import protobuf from 'protobufjs';

const LABELS = (first: number): string =>
  `map<string, string> labels = ${first}; map<string, string> annotations = ${first + 1};`;

const { root } = protobuf.parse(`syntax = "proto3";
message Empty {}
message Id { string id = 1; }
message Value { uint64 value = 1; }
message Version { string version = 1; string runtimeName = 2; string runtimeVersion = 3; string runtimeApiVersion = 4; }
message Condition { string type = 1; bool status = 2; }
message Conditions { repeated Condition conditions = 1; }
message RuntimeStatus { Conditions status = 1; }
message CgroupDriver { int32 cgroupDriver = 1; }
message RuntimeConfig { CgroupDriver linux = 1; }

message SandboxMetadata { string name = 1; string uid = 2; string namespace = 3; uint32 attempt = 4; }
message SandboxSecurity { bytes namespaceOptions = 1; }
message LinuxSandboxConfig { SandboxSecurity securityContext = 2; }
message SandboxConfig { SandboxMetadata metadata = 1; ${LABELS(6)} LinuxSandboxConfig linux = 8; }
message RunSandbox { SandboxConfig config = 1; }
message Network { string ip = 1; }
message Namespaces { bytes options = 2; }
message LinuxSandbox { Namespaces namespaces = 1; }
message SandboxStatus { string id = 1; SandboxMetadata metadata = 2; int32 state = 3; int64 createdAt = 4;
  Network network = 5; LinuxSandbox linux = 6; ${LABELS(7)} }
message SandboxReply { SandboxStatus status = 1; }
message Sandbox { string id = 1; SandboxMetadata metadata = 2; int32 state = 3; int64 createdAt = 4; ${LABELS(5)} }
message Sandboxes { repeated Sandbox items = 1; }
message State { int32 state = 1; }
message SandboxFilter { string id = 1; State state = 2; map<string, string> labels = 3; }
message ListSandboxes { SandboxFilter filter = 1; }

message ContainerMetadata { string name = 1; uint32 attempt = 2; }
message ImageSpec { string image = 1; string userSpecifiedImage = 18; }
message Mount { string containerPath = 1; string hostPath = 2; }
message ContainerConfig { ContainerMetadata metadata = 1; ImageSpec image = 2; repeated Mount mounts = 7; ${LABELS(9)} }
message CreateContainer { string sandboxId = 1; ContainerConfig config = 2; }
message StopContainer { string id = 1; int64 timeout = 2; }
message Container { string id = 1; string sandboxId = 2; ContainerMetadata metadata = 3; ImageSpec image = 4;
  string imageRef = 5; int32 state = 6; int64 createdAt = 7; ${LABELS(8)} }
message Containers { repeated Container items = 1; }
message ContainerFilter { string id = 1; State state = 2; string sandboxId = 3; map<string, string> labels = 4; }
message ListContainers { ContainerFilter filter = 1; }
message ContainerStatus { string id = 1; ContainerMetadata metadata = 2; int32 state = 3; int64 createdAt = 4;
  int64 startedAt = 5; int64 finishedAt = 6; int32 exitCode = 7; ImageSpec image = 8; string imageRef = 9;
  string reason = 10; ${LABELS(12)} }
message ContainerReply { ContainerStatus status = 1; }
message Exec { string id = 1; repeated string command = 2; }
message ExecReply { int32 exitCode = 3; }

message ImageRequest { ImageSpec image = 1; }
message Image { string id = 1; uint64 size = 4; Value uid = 5; }
message ImageReply { Image image = 1; }
message Filesystem { int64 timestamp = 1; Id fsId = 2; Value usedBytes = 3; Value inodesUsed = 4; }
message Filesystems { repeated Filesystem images = 1; repeated Filesystem containers = 2; }

message Usage { int64 timestamp = 1; Value used = 2; }
message ContainerAttributes { string id = 1; ContainerMetadata metadata = 2; ${LABELS(3)} }
message ContainerStats { ContainerAttributes attributes = 1; Usage cpu = 2; Usage memory = 3; Filesystem layer = 4; }
message LinuxStats { Usage cpu = 1; Usage memory = 2; Usage process = 4; repeated ContainerStats containers = 5; }
message SandboxAttributes { string id = 1; SandboxMetadata metadata = 2; ${LABELS(3)} }
message SandboxStats { SandboxAttributes attributes = 1; LinuxStats linux = 2; }
message Stats { repeated SandboxStats items = 1; }
`);

/** Each method's request and reply. */
const METHODS = {
  Version: ['Empty', 'Version'],
  Status: ['Empty', 'RuntimeStatus'],
  RuntimeConfig: ['Empty', 'RuntimeConfig'],
  RunPodSandbox: ['RunSandbox', 'Id'],
  StopPodSandbox: ['Id', 'Empty'],
  RemovePodSandbox: ['Id', 'Empty'],
  PodSandboxStatus: ['Id', 'SandboxReply'],
  ListPodSandbox: ['ListSandboxes', 'Sandboxes'],
  ListPodSandboxStats: ['Empty', 'Stats'],
  CreateContainer: ['CreateContainer', 'Id'],
  StartContainer: ['Id', 'Empty'],
  StopContainer: ['StopContainer', 'Empty'],
  RemoveContainer: ['Id', 'Empty'],
  ListContainers: ['ListContainers', 'Containers'],
  ContainerStatus: ['Id', 'ContainerReply'],
  ReopenContainerLog: ['Empty', 'Empty'],
  ExecSync: ['Exec', 'ExecReply'],
  ImageStatus: ['ImageRequest', 'ImageReply'],
  PullImage: ['ImageRequest', 'Id'],
  ListImages: ['Empty', 'Empty'],
  ImageFsInfo: ['Empty', 'Filesystems'],
} as const;

/** What a method throws reaches the kubelet as NotFound. Times are nanoseconds, as strings. */
export type CriService = Record<keyof typeof METHODS, (request: never) => unknown>;

/** Returns the function that stops it. */
export async function serveCri(socket: string, service: CriService): Promise<() => void> {
  const server = new Server();
  for (const [name, [request, reply]] of Object.entries(METHODS)) {
    const requestType = root.lookupType(request);
    const replyType = root.lookupType(reply);
    server.register(
      `/runtime.v1.${name.includes('Image') ? 'Image' : 'Runtime'}Service/${name}`,
      (call: ServerUnaryCall<never, object>, done: sendUnaryData<object>) =>
        void (async () => service[name as keyof CriService](call.request))().then(
          (value) => done(null, value ?? {}),
          (error: Error) => done({ code: status.NOT_FOUND, details: error.message }),
        ),
      (value: object) => Buffer.from(replyType.encode(replyType.fromObject(value)).finish()),
      (bytes) =>
        requestType.toObject(requestType.decode(bytes), { longs: Number, arrays: true, objects: true }) as never,
      'unary',
    );
  }
  await promisify(server.bindAsync.bind(server))(`unix:${socket}`, ServerCredentials.createInsecure());
  return () => server.forceShutdown();
}
