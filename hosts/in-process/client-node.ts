// @kubernetes/client-node, loaded once. In a guest, every KubeConfig is the model's, however it was made.
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type * as ClientNode from '@kubernetes/client-node';
import { patch } from './sandbox/guest.ts';
import { API_HOST } from './sandbox/model-request.ts';

export const CLIENT_NODE = '@kubernetes/client-node';
const NAME = 'kubeweave';
const LOADERS = ['Default', 'Cluster', 'File', 'String', 'Options', 'ClusterAndUser'].map(
  (source) => `loadFrom${source}`,
);

const cluster = (): ClientNode.Cluster => ({ name: NAME, server: `https://${API_HOST}`, skipTLSVerify: false });

/** The project's own copy if it has one, and else ours. */
export function resolveFrom(file: string, specifier: string): string {
  try {
    return createRequire(file).resolve(specifier);
  } catch {
    return createRequire(import.meta.url).resolve(specifier);
  }
}

/** `file` is any in the user's project. */
export async function loadClientNode(file: string): Promise<typeof ClientNode> {
  const library = (await import(pathToFileURL(resolveFrom(file, CLIENT_NODE)).href)) as typeof ClientNode;
  const { prototype } = library.KubeConfig;
  for (const name of LOADERS) {
    patch(prototype, name, (_guest, _values, _original, config) => {
      const contexts = [{ name: NAME, cluster: NAME, user: NAME, namespace: 'default' }];
      Object.assign(config as object, {
        clusters: [cluster()],
        users: [{ name: NAME }],
        contexts,
        currentContext: NAME,
      });
    });
  }
  // Also for one that was loaded outside the guest: its server, certificates and exec plugin are never used.
  patch(prototype, 'getCurrentCluster', cluster);
  patch(prototype, 'getCurrentUser', () => ({ name: NAME }));
  // No socket is opened, and an agent costs more than the rest of a request.
  patch(prototype, 'createAgent', () => undefined);
  return library;
}

export function modelConfig({ KubeConfig }: typeof ClientNode): ClientNode.KubeConfig {
  const config = new KubeConfig();
  config.loadFromDefault();
  return config;
}
