id: aep
version: 1
title: Agentic Engineering Protocol
summary: The vocabulary that all engineering work shares.
capabilities: [
  repository.read, repository.write, tests.execute, command.execute, network.read, network.write, telemetry.read,
  production.read, production.write, deployment.create, deployment.rollback, secret.read, artifact.read,
  artifact.write, planning.read, planning.write, review.request, approval.request]
approval_floor: [production.write, "deployment.create:production", "network.read:private"]
evidence_kinds: [
  test_result, static_analysis, contract_result, property_test_result, deployment_result, metric_observation,
  health_observation, approval, diff, artifact, review, verification, specification]
verifiers: [
  compiler, test-runner, contract-runner, static-analyzer, property-tester, model-checker, telemetry-query,
  policy-engine, human-approval, human-review, artifact-validator]
artifact_kinds: [
  vision, product-requirements, initiative, epic, story, task, specification, acceptance-criteria, design,
  feature-design, component-design, architecture-design, api-design, data-design, architecture-decision-record,
  test-plan, evaluation-plan, verification-report, review-result, approval-record, release-plan, migration-plan,
  runbook, incident-report, postmortem]
phases: [intake, specification, planning, implementation, verification, review, learning, completion]
observables: [
  task.**, change.**, risk, severity, state.**, workflow.**, principle.**, evidence.**, required_evidence.**,
  tests.**, test.**, unit_tests.**, contract_tests.**, regression_suite.**, static_analysis.**, contracts.**,
  property_test.**, coverage.**, specification.**, diff.**, source_diff.**, artifact.**, review.**,
  verification.**, approval.**, approvals.**, deployment.**, metric.**, service.**]
scales:
  risk: [low, medium, high, critical]
  severity: [info, low, medium, high, critical]
  health: [unhealthy, degraded, healthy]
default_failure_policy: block
