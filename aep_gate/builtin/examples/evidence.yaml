- kind: test_result
  observed_at: 2026-01-15T09:00:00Z
  producer: {producer: verifier, verifier: test-runner}
  suite: unit
  passed: 42
  failed: 0
