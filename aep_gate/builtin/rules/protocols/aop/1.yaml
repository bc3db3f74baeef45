id: aop
version: 1
title: Agentic Operations Protocol
summary: Adds the words for incidents, releases and migrations.
extends: aep/1
phases: [
  detection, triage, diagnosis, mitigation, recovery, qualification, staging, canary, observation, promotion,
  preparation, migration]
observables: [
  incident.**, blast_radius.**, slo.**, release.**, rollout.**, runbook.**, migration.**, error_rate,
  recovery_verified]
