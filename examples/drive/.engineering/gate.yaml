version: aep-gate/1
profile: gate.test-first
checks: checks
drive: agent
harnesses:
  scripted: [scripted-harness]
