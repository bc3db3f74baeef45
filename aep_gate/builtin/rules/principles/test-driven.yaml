id: test-driven
title: Red, then green
summary: A test fails before the code exists; afterwards the unit and regression suites pass.
applies_when: task.kind in [feature, bugfix]
requires:
  before_implementation: [test.exists, test.first_result == failed]
  before_completion:
    - tests.unit.failed == 0
    - regression_suite.result == passed
    - evidence.first_seq.test_result < evidence.first_seq.diff
evidence:
  - {kind: test_result, verifier: test-runner, independent: true}
  - diff
verification: test-runner
