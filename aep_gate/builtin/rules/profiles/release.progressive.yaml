id: release.progressive
title: Staged release
summary: For shipping through staging and a canary.
protocol: aop/1
workflow: release/progressive
principles: [
  progressive-delivery, reversible-changes, blast-radius-limitation, contract-testing, provenance-tracking,
  approval-gates, verify-after-action]
capabilities:
  allow: [telemetry.read, production.read, "deployment.create:staging", approval.request]
  require_approval: ["deployment.create:production", "deployment.rollback:production"]
completion: deployment.succeeded and service.health == healthy and evidence.missing == 0
