id: gate/pull-request
title: Pull request
summary: The profile's principles decide what each step takes, so the guards ask only for a change.
initial: receive
states:
  receive: {title: Receive, phases: [intake, specification, planning, decomposition]}
  establish_verifiers: {title: Establish verifiers, phases: verification-setup}
  implement: {title: Implement, phases: implementation}
  verify: {title: Verify, phases: [verification, adversarial-verification]}
  review: {title: Review, phases: review}
  complete: {title: Complete, phases: completion, terminal: true}
transitions:
  - {from: receive, to: establish_verifiers}
  - {from: establish_verifiers, to: implement}
  - {from: implement, to: verify, when: diff.exists}
  - {from: verify, to: review}
  - {from: verify, to: implement, when: test.result == failed or static_analysis.result == failed}
  - {from: review, to: complete}
