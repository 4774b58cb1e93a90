name: kubeweave
description: Checks manifests, a chart or a kustomization against orderings and faults, with no cluster.
branding: { icon: shuffle, color: blue }
inputs:
  args:
    description: >-
      The arguments of `kubeweave check`. Quotes work as in a shell, nothing is expanded, and `{base}` stands for a
      checkout of the base commit.
    required: true
  base:
    description: The commit whose findings are accepted. By default a pull request's base; empty for none.
    default: ${{ github.event.pull_request.base.sha }}
  upload-sarif:
    description: 'Whether to send the findings to code scanning, which needs `security-events: write`.'
    default: 'false'
outputs:
  reports:
    description: The folder with report.json, report.md, report.sarif and the traces.
    value: ${{ steps.check.outputs.reports }}
runs:
  using: composite
  steps:
    - shell: bash
      working-directory: ${{ github.action_path }}
      run: test -f dist/scripts/main.js || npm ci --no-audit --no-fund
    - id: check
      shell: bash
      env:
        KUBEWEAVE_ARGS: ${{ inputs.args }}
        KUBEWEAVE_BASE: ${{ inputs.base }}
      run: bash "$GITHUB_ACTION_PATH/bin/action.sh"
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.check.outputs.reports }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.reports }}/report.sarif
