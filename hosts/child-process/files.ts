// The files and variables that a child starts with.
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
import { type Authority, createAuthority } from './certificates.ts';
import { SEED_VARIABLE, SITE_CUSTOMIZE } from './python.ts';

/** What all children of this thread share. */
export interface Files {
  readonly folder: string;
  readonly authority: Authority;
}

const FOLDER = 'kubeweave/folder';
/** Under HOME. Many programs look only there. */
const KUBECONFIG = '.kube/config';
/** Under /run. */
const ACCOUNT = 'secrets/kubernetes.io/serviceaccount';
/** Under TMPDIR, this is where controller-runtime looks. */
const WEBHOOKS = 'k8s-webhook-server';
const CERTIFICATES = `${WEBHOOKS}/serving-certs`;
/** Between them, Go, OpenSSL, Python's requests, Node and Amazon's clients read these. */
const TRUST = ['SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'NODE_EXTRA_CA_CERTS', 'AWS_CA_BUNDLE'];

/** Workers share the main thread's, as they are ended without a chance to clean up. */
function temporaryFolder(): string {
  const known = getEnvironmentData(FOLDER) as string | undefined;
  if (known) return known;
  const folder = mkdtempSync(join(tmpdir(), 'kubeweave-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  setEnvironmentData(FOLDER, folder);
  return folder;
}

function writeAll(folder: string, contents: Readonly<Record<string, string>>): void {
  for (const [path, text] of Object.entries(contents)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

export async function createFiles(): Promise<Files> {
  const folder = mkdtempSync(join(temporaryFolder(), 'thread-'));
  const authority = await createAuthority();
  writeAll(folder, {
    [`${CERTIFICATES}/ca.crt`]: authority.certificate,
    [`${CERTIFICATES}/tls.crt`]: authority.serving.cert,
    [`${CERTIFICATES}/tls.key`]: authority.serving.key,
    'python/sitecustomize.py': SITE_CUSTOMIZE,
    'resolv.conf': 'nameserver 127.0.0.1\n',
  });
  return { folder, authority };
}

/** A folder to stand for /run. */
export function createRun({ folder, authority }: Files): string {
  const run = mkdtempSync(join(folder, 'run-'));
  writeAll(join(run, ACCOUNT), { 'ca.crt': authority.certificate, token: 'kubeweave' });
  return run;
}

function kubeconfigFor(port: number, namespace: string): string {
  const name = 'kubeweave';
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server: `http://127.0.0.1:${port}` } }],
    users: [{ name, user: {} }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    'current-context': name,
  });
}

export interface Home {
  readonly folder: string;
  /** The command's, with their placeholders filled. */
  readonly words: readonly string[];
  readonly env: NodeJS.ProcessEnv;
}

export interface Tenant {
  readonly words: readonly string[];
  /** The API server's. */
  readonly port: number;
  readonly seed: string;
  readonly namespace: string;
  /** What it sees as /run, if it has one of its own. */
  readonly run: string | undefined;
  readonly hasMocks: boolean;
}

export function createHome(files: Files, { words, port, seed, namespace, run, hasMocks }: Tenant): Home {
  const folder = mkdtempSync(join(files.folder, 'home-'));
  const kubeconfig = join(folder, KUBECONFIG);
  const python = join(files.folder, 'python');
  writeAll(folder, { [KUBECONFIG]: kubeconfigFor(port, namespace) });
  if (run) writeFileSync(join(run, ACCOUNT, 'namespace'), namespace);
  symlinkSync(join(files.folder, WEBHOOKS), join(folder, WEBHOOKS));
  const filled = words.map((word) =>
    word
      .replaceAll('{kubeconfig}', () => kubeconfig)
      .replaceAll('{certs}', () => join(folder, CERTIFICATES))
      .replace(/^PYTHONPATH=/, (name) => name + python + delimiter),
  );
  // Nothing else is inherited, since any variable may be a credential.
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    TMPDIR: folder,
    KUBECONFIG: kubeconfig,
    // With more, goroutines race, and Go's runtime can spin for ever on a clock that stands still.
    GOMAXPROCS: '1',
    // Otherwise Go collects garbage every two minutes of the model's time, and that also reorders goroutines.
    GOGC: 'off',
    GOMEMLIMIT: '512MiB',
    PYTHONHASHSEED: '0',
    PYTHONUNBUFFERED: '1',
    PYTHONPATH: python,
    [SEED_VARIABLE]: seed,
    ...(run && { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '443' }),
    ...(hasMocks && Object.fromEntries(TRUST.map((name) => [name, join(files.folder, CERTIFICATES, 'ca.crt')]))),
  };
  return { folder, words: filled, env };
}
