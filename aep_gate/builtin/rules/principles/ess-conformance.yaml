id: ess-conformance
title: Pass the executable specification
summary: Where an executable specification exists, its current version's scenarios all pass.
requires:
  before_completion:
    conditional:
      when: artifact.executable-system-specification.exists
      require:
        predicates: [ess_conformance.passed, ess_conformance.scenarios.failed == 0]
        evidence: {kind: ess_conformance, verifier: conformance-runner, independent: true}
        artifacts: executable-system-specification
verification: conformance-runner
