id: incident/standard
title: Incident
initial: detect
states:
  detect: {title: Detect, phases: detection}
  triage: {title: Triage, phases: triage}
  diagnose: {title: Diagnose, phases: diagnosis}
  mitigate:
    title: Mitigate
    phases: mitigation
    on_failure: {action: rollback, rollback: {require: deployment.previous_revision.exists}}
  recover: {title: Recover, phases: recovery}
  verify: {title: Verify, phases: verification}
  learn: {title: Learn, phases: [learning, completion], terminal: true}
transitions:
  - {from: detect, to: triage, when: evidence.count.metric_observation >= 1}
  - {from: triage, to: diagnose, when: evidence.count.health_observation >= 1}
  - from: diagnose
    to: mitigate
    when: verification.hypothesis.passed
    requires:
      evidence: {kind: verification, independent: true}
  - {from: mitigate, to: recover, when: service.health >= degraded}
  - {from: recover, to: verify, when: service.health == healthy}
  - {from: verify, to: learn, when: recovery_verified and error_rate < service.slo.error_threshold}
