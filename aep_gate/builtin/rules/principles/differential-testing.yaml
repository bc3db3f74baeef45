id: differential-testing
title: Old and new agree
summary: A change that claims to keep behaviour is compared with what it replaces.
applies_when: task.kind == refactor or change.behaviour_preserving
requires:
  before_completion: [tests.differential.failed == 0, verification.differential.passed]
evidence:
  - {kind: test_result, verifier: test-runner, independent: true}
  - {kind: verification, independent: true}
