#!/usr/bin/env bash
# The GitHub Action's check: first of the base commit, for a baseline, and then of the working folder.
set -euo pipefail

kubeweave=$(cd "$(dirname "$0")" && pwd)/kubeweave.js
work=$(mktemp -d "$RUNNER_TEMP/kubeweave.XXXXXX")
reports=$work/reports
# Without a base commit, the working folder stands for it, so that one line of arguments also serves a push.
base=.
baseline=()

if [ -n "$KUBEWEAVE_BASE" ]; then
  commit=$(git rev-parse --quiet --verify --end-of-options "$KUBEWEAVE_BASE^{commit}") || {
    git fetch --quiet --no-tags --depth=1 --end-of-options origin "$KUBEWEAVE_BASE"
    commit=$(git rev-parse FETCH_HEAD)
  }
  base=$work/base
  git worktree add --quiet --detach "$base" "$commit"
  trap 'git worktree remove --force "$base"' EXIT
  # A chart's dependencies are seldom committed. The workflow has fetched them, and they serve where the lock is the same.
  git ls-files -z --others -- '*charts/*.tgz' | while IFS= read -r -d '' archive; do
    chart=$(dirname "$(dirname "$archive")")
    if cmp -s "$chart/Chart.lock" "$base/$chart/Chart.lock"; then
      mkdir -p "$base/$chart/charts" && cp "$archive" "$base/$archive"
    fi
  done
fi

# xargs splits as a shell does, and expands nothing.
xargs printf '%s\0' <<<"$KUBEWEAVE_ARGS" >"$work/args"
args=()
while IFS= read -r -d '' arg; do args+=("${arg//\{base\}/$base}"); done <"$work/args"

if [ -n "$KUBEWEAVE_BASE" ]; then
  (cd "$base" && node "$kubeweave" check "${args[@]}" --out "$work/base-traces" --report "json=$work/baseline.json") \
    >/dev/null || true
  if [ -s "$work/baseline.json" ]; then
    baseline=(--baseline "$work/baseline.json")
  else
    echo '::notice::The base commit cannot be checked with these arguments, so every finding counts as new.'
  fi
fi

status=0
node "$kubeweave" check "${args[@]}" ${baseline[@]+"${baseline[@]}"} --out "$reports/traces" \
  --report "json=$reports/report.json" --report "markdown=$reports/report.md" --report "sarif=$reports/report.sarif" ||
  status=$?
if [ -f "$reports/report.md" ]; then
  cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"
  echo "reports=$reports" >>"$GITHUB_OUTPUT"
fi
exit $status
