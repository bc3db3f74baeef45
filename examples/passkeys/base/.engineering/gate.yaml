version: aep-gate/1
profile: gate.test-first
paths:
  - {match: ["/README.md"], kind: documentation, profile: gate.docs}
