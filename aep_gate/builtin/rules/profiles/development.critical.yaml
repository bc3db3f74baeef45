id: development.critical
title: High-assurance development
summary: For money, identity and safety. Adds deeper verification and a person's review of the current design.
protocol: adp/1
extends: development.standard
principles: [
  ess-conformance, mutation-testing, differential-testing, invariant-checking, adversarial-verification,
  design-by-contract]
completion:
  predicates: [tests.mutation.failed == 0, tests.differential.failed == 0, verification.invariant.passed]
  artifacts: {kind: design, status: approved, relation: {kind: designs, target_kind: specification}}
  reviews: {subject_kind: design, human: true}
