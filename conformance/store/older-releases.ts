// The requests at which the model does not follow an older release. conformance/README.md lists them.

/** A patch directive for an absent field, which older servers take as data. */
const STRAY_DIRECTIVE = /"(labels|ownerReferences)":\[?\{"\$patch"|\$\w+\/finalizers/;

/** A negative grace period or budget count, which leaves an object that 1.20 can no longer delete or update. */
const NEGATIVE = /"(gracePeriodSeconds|currentHealthy|desiredHealthy)":-1/;

/** A failure policy in a CronJob, which 1.25 keeps although it drops the Job's. */
const CRON_FAILURE_POLICY = /"jobTemplate".*"podFailurePolicy"/;

/** A strategic patch's null for a key of an absent map, which 1.20 stores as an empty value. */
const STRAY_NULL = /"strategic".*"(labels|annotations)":\{"\w+":null/;

/** A budget's selector. 1.20 has only policy/v1beta1, where an empty one selects nothing and patches merge into it. */
const BUDGET_SELECTOR = /"PodDisruptionBudget".*"selector"/;

/** Times in an update that creates its object, which older servers keep. */
const CREATED_WITH_TIMES = /"update","kind":"Lease".*Timestamp":"/;

export const NOT_FOLLOWED: Readonly<Record<string, readonly RegExp[]>> = {
  ...Object.fromEntries(
    ['1.21', '1.22', '1.23', '1.24'].map((release) => [release, [STRAY_DIRECTIVE, CREATED_WITH_TIMES]]),
  ),
  '1.25': [STRAY_DIRECTIVE, CREATED_WITH_TIMES, CRON_FAILURE_POLICY],
  '1.20': [STRAY_DIRECTIVE, CREATED_WITH_TIMES, STRAY_NULL, NEGATIVE, BUDGET_SELECTOR],
};
