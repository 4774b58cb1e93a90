- id: kubeweave
  name: kubeweave
  description: Checks the manifests, chart or kustomization that `args` names against orderings and faults.
  language: node
  entry: kubeweave check
  # A changed file means nothing without the rest of its input.
  pass_filenames: false
  files: \.(ya?ml|json|tpl|tgz)$
