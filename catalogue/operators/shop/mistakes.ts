// The classic mistakes of operator.ts, each with the property that it breaks. The variable MISTAKE switches one on.
export const mistakes = {
  'never-updates': 'children-match-spec',
  'keeps-surplus': 'children-match-spec',
  'keeps-removed-key': 'children-match-spec',
  'changes-selector': 'children-match-spec',
  'unwatched-child': 'children-match-spec',
  'remembers-by-name': 'children-match-spec',
  'no-owner': 'nothing-outlives-owner',
  'no-finalizer': 'nothing-outlives-owner',
  'finalizer-goes-first': 'nothing-outlives-owner',
  'owner-across-namespaces': 'live-owner-keeps-children',
  'gone-is-an-error': 'deletions-finish',
  'swallows-error': 'same-end-state',
  'marks-first': 'same-end-state',
  'orders-twice': 'same-end-state',
  'generates-name': 'same-end-state',
  'watch-stays-down': 'same-end-state',
  'stamps-status': 'no-churn',
  'uncaught-rejection': 'no-crash',
  'missing-verb': 'rbac-allows',
} as const;

export type Mistake = keyof typeof mistakes;
