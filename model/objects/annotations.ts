/** What a user can say about an object that its manifest cannot. docs/input.md describes each. */
export const Annotation = {
  run: 'kubeweave/run',
  runSeconds: 'kubeweave/run-seconds',
  usage: 'kubeweave/usage',
  startupUsage: 'kubeweave/startup-usage',
  startupSeconds: 'kubeweave/startup-seconds',
  stopSeconds: 'kubeweave/stop-seconds',
  stopCode: 'kubeweave/stop-code',
  needs: 'kubeweave/needs',
  minAvailable: 'kubeweave/min-available',
  accept: 'kubeweave/accept',
  /** Set by the loader on a dump's workload whose pods all crash or cannot pull their image. */
  failingTemplate: 'kubeweave/failing-template',
  /** Set by the loader on what it made up: default nodes, and objects that the input only refers to. */
  assumed: 'kubeweave/assumed',
  /** Set by the loader, and never stored: the fields that the manifest writes as null, as JSON pointers, one a line. */
  nullFields: 'kubeweave/null-fields',
  /** Set by the loader, and never stored: the manager that applies it on the server's side, after `!` if by force. */
  serverSide: 'kubeweave/server-side',
} as const;
