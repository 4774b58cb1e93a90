# `helm kubeweave CHART ...` is `kubeweave check CHART ...`. Helm 3 and Helm 4 both read this form.
name: kubeweave
version: 0.1.0
usage: check a chart against orderings and faults, with no cluster
description: Takes the arguments of `kubeweave check`. It needs Node 20 or later.
platformCommand:
  # Helm keeps --namespace for itself, and tells it through the environment.
  - command: node
    args: ['${HELM_PLUGIN_DIR}/bin/kubeweave.js', check, '--namespace=${HELM_NAMESPACE}']
hooks:
  # The npm package is built already.
  install: cd "$HELM_PLUGIN_DIR" && { test -f dist/scripts/main.js || npm ci; }
  update: cd "$HELM_PLUGIN_DIR" && npm ci
