id: progressive-delivery
title: Release in steps
summary: A release succeeds somewhere smaller, and is watched, before it reaches everyone.
applies_when: task.kind == release
requires:
  before_promotion:
    predicates: deployment.staging.status == succeeded or deployment.test.status == succeeded
    evidence: {kind: deployment_result, independent: true}
  during_observation:
    evidence: {kind: metric_observation, verifier: telemetry-query}
capabilities: {require_approval: "deployment.create:production"}
