id: adp/default
title: Development
initial: receive
states:
  receive: {title: Receive, phases: intake}
  specify: {title: Specify, phases: specification}
  decompose: {title: Decompose, phases: [decomposition, planning]}
  establish_verifiers: {title: Establish verifiers, phases: verification-setup}
  implement: {title: Implement, phases: implementation}
  verify: {title: Verify, phases: verification}
  adversarial_verify:
    title: Adversarial verify
    phases: adversarial-verification
    requires:
      evidence: {kind: test_result, verifier: test-runner, independent: true}
  review: {title: Review, phases: review}
  complete: {title: Complete, phases: completion, terminal: true}
transitions:
  - {from: receive, to: specify}
  - {from: specify, to: decompose, when: artifact.specification.exists}
  - {from: decompose, to: establish_verifiers}
  - {from: establish_verifiers, to: implement, when: test.exists}
  - {from: implement, to: verify, when: diff.exists}
  - from: verify
    to: adversarial_verify
    when: tests.unit.failed == 0 and tests.contract.failed == 0 and static_analysis.errors == 0
  - from: verify
    to: implement
    when: tests.unit.failed > 0 or tests.contract.failed > 0 or static_analysis.errors > 0
  - {from: adversarial_verify, to: review, when: evidence.missing == 0}
  - {from: review, to: complete, when: review.approved}
