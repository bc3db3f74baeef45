id: development.fast
title: Light development
summary: For small changes that nobody outside the repository depends on.
protocol: adp/1
workflow: adp/default
principles: [spec-driven, test-driven, static-analysis, least-privilege, provenance-tracking]
capabilities:
  allow: [repository.read, repository.write, tests.execute, artifact.read, artifact.write]
completion: tests.unit.failed == 0 and static_analysis.errors == 0 and evidence.missing == 0
