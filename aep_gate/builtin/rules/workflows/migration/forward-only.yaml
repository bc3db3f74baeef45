id: migration/forward-only
title: Migration with no way back
initial: plan
states:
  plan: {title: Plan, phases: planning}
  prepare: {title: Prepare, phases: preparation}
  migrate: {title: Migrate, phases: migration, irreversible: true, on_failure: {action: escalate, to: oncall}}
  verify: {title: Verify, phases: verification}
  complete: {title: Complete, phases: completion, terminal: true}
transitions:
  - from: plan
    to: prepare
    when: artifact.migration-plan.approved
    requires:
      artifacts: {kind: migration-plan, status: approved}
  - from: prepare
    to: migrate
    when: verification.dry-run.passed
    requires:
      evidence: {kind: verification, independent: true}
  - {from: migrate, to: verify}
  - from: verify
    to: complete
    when: verification.migration.passed and tests.regression.failed == 0 and evidence.missing == 0
