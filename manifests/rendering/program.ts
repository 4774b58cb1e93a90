// Runs the user's own helm, kustomize or kubectl, cut off from every cluster and from the network.
import { spawnSync } from 'node:child_process';
import { devNull } from 'node:os';
import { InputError } from '../input-error.ts';
import { MAX_BYTES } from '../limits.ts';

const TIMEOUT_SECONDS = 120;
const LONGEST_COMPLAINT = 2000;
/** Nothing can listen on port 0, so every request through this proxy fails on the spot. */
const NO_PROXY_THERE = 'http://127.0.0.1:0';

function offline(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/^(HELM_KUBE|KUBERNETES_|NO_PROXY$)/i.test(name));
  const proxies = ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].map((name) => [name, NO_PROXY_THERE]);
  return Object.fromEntries([...kept, ...proxies, ['KUBECONFIG', devNull], ['GIT_ALLOW_PROTOCOL', '']]);
}

/** What the program prints, or undefined if it is not on PATH. `file` is the input that it renders. */
export function outputOf(program: string, args: readonly string[], file: string): string | undefined {
  const { error, status, stdout, stderr } = spawnSync(program, args, {
    env: offline(),
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    maxBuffer: MAX_BYTES,
    timeout: TIMEOUT_SECONDS * 1000,
  });
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (code === 'ENOENT') return undefined;
  if (code === 'ENOBUFS') throw new InputError(`${program} prints more than ${MAX_BYTES >> 20} MiB`, { file });
  if (code === 'ETIMEDOUT') throw new InputError(`${program} did not end within ${TIMEOUT_SECONDS} s`, { file });
  if (error) throw new InputError(`${program} cannot be run (${code ?? error.message})`, { file });
  if (status === 0) return stdout;
  const said = stderr
    .replace(/^(Use --debug flag|WARNING:|level=WARN |# Warning:).*$/gm, '')
    .replace(/^Error: /gim, '')
    .replace(/\s+/g, ' ')
    .trim();
  const hint = said.includes('127.0.0.1:0') ? '; it runs without a network, so fetch that first' : '';
  throw new InputError(`${program} fails: ${said.slice(0, LONGEST_COMPLAINT) || `exit status ${status}`}${hint}`, {
    file,
  });
}

export function helm(args: readonly string[], chart: string): string {
  // Helm tells its plugins where it is.
  const output = outputOf(process.env.HELM_BIN ?? 'helm', args, chart);
  if (output !== undefined) return output;
  throw new InputError('is a chart, which needs helm on PATH; or give the output of `helm template`', { file: chart });
}
