id: mutation-testing
title: The tests notice bugs
summary: Faults planted in the code are caught by the suite.
requires:
  before_completion: [tests.mutation.failed == 0, verification.mutation.passed]
evidence:
  - {kind: test_result, verifier: test-runner, independent: true}
  - {kind: verification, independent: true}
