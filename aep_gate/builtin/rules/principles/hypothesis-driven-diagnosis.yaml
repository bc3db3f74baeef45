id: hypothesis-driven-diagnosis
title: Test the explanation before acting on it
summary: Telemetry confirms a suspected cause before mitigation begins.
applies_when: task.kind == incident
requires:
  before_mitigation:
    predicates: verification.hypothesis.passed
    evidence:
      - {kind: metric_observation, verifier: telemetry-query}
      - {kind: verification, independent: true}
verification: {verifier: telemetry-query, before: {phase: mitigation}}
