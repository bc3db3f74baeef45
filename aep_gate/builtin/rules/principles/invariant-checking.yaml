id: invariant-checking
title: Invariants hold
summary: What the approved design says is always true has been checked.
requires:
  before_completion:
    predicates: verification.invariant.passed
    artifacts: {kind: design, status: approved}
evidence: {kind: verification, independent: true}
