id: adversarial-verification
title: Someone tries to break it
summary: Verification includes a check that the author did not make.
requires:
  during_verification:
    evidence: {kind: verification, independent: true}
