id: design-by-contract
title: State the contract, then prove it
summary: An approved design comes first; its preconditions, postconditions and invariants are then verified.
applies_when: task.kind in [feature, bugfix, refactor, migration]
requires:
  before_implementation:
    predicates: artifact.design.sections_present
    artifacts: {kind: design, status: approved}
  before_completion:
    - verification.precondition.passed or property_test.precondition.result == passed
    - verification.postcondition.passed or property_test.postcondition.result == passed
    - verification.invariant.passed or property_test.invariant.result == passed
