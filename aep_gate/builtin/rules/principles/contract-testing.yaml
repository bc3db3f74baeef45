id: contract-testing
title: Callers keep working
summary: A code change is run against the contracts that others rely on, and breaks none.
applies_when: task.kind in [feature, bugfix, refactor] and change.code
requires:
  before_completion: [contracts.checked > 0, contracts.failed == 0, contracts.breaking_changes == 0]
evidence: {kind: contract_result, verifier: contract-runner, independent: true}
verification: contract-runner
