id: release/progressive
title: Staged release
initial: qualify
states:
  qualify: {title: Qualify, phases: qualification}
  stage: {title: Stage, phases: staging}
  canary: {title: Canary, phases: canary}
  observe:
    title: Observe
    phases: observation
    on_failure: &back {action: rollback, rollback: {require: deployment.previous_revision.exists}}
  promote: {title: Promote, phases: promotion, on_failure: *back}
  verify: {title: Verify, phases: verification}
  complete: {title: Complete, phases: completion, terminal: true}
transitions:
  - {from: qualify, to: stage, when: tests.regression.failed == 0 and contracts.failed == 0}
  - {from: stage, to: canary, when: deployment.staging.status == succeeded}
  - {from: canary, to: observe, when: deployment.succeeded and service.health == healthy}
  - from: observe
    to: promote
    when: service.health == healthy and error_rate < service.slo.error_threshold
    requires:
      evidence: {kind: metric_observation, at_least: 2, verifier: telemetry-query, independent: true}
  - {from: promote, to: verify, when: deployment.production.status == succeeded}
  - from: verify
    to: complete
    when: service.health == healthy and error_rate < service.slo.error_threshold and evidence.missing == 0
