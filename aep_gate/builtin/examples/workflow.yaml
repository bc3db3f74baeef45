id: shop/short
title: Implement, then verify
initial: implement
states:
  implement: {title: Implement, phases: implementation}
  verify: {title: Verify, phases: [verification, review]}
  complete: {title: Complete, phases: completion, terminal: true}
transitions:
  - {from: implement, to: verify, when: diff.exists}
  - {from: verify, to: complete, when: tests.unit.failed == 0}
