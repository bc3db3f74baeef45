id: incident.standard
title: Incident response
summary: For restoring a service, with the cause confirmed and the recovery observed.
protocol: aop/1
workflow: incident/standard
principles: [
  preserve-evidence, least-privilege, hypothesis-driven-diagnosis, reversible-changes, blast-radius-limitation,
  verify-after-action, provenance-tracking]
capabilities:
  allow: [telemetry.read, production.read, repository.read, approval.request]
  require_approval: production.write
  deny: secret.read
completion: service.health == healthy and error_rate < service.slo.error_threshold and recovery_verified == true
