format: aep-gate.signed/1
type: attestation
tree: 1a7f76a2c81d75c491ac350fb2e51cc4dadce195
verifier: test-runner
records: '- {kind: test_result, suite: rig, passed: 3, observed_at: 2026-01-01, producer: {producer: verifier,
  verifier: test-runner}}

  '
signer: rae@example.com
signed_at: '2027-01-02T15:02:07Z'
signature: |
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAgsqw1W7o8p4Kf46s9MX8Qj2/OjW
  BxggcLjd1/t7dbS5wAAAAbYWVwLWdhdGUtYXR0ZXN0LXRlc3QtcnVubmVyAAAAAAAAAAZz
  aGE1MTIAAABTAAAAC3NzaC1lZDI1NTE5AAAAQAzGOxMAVghAt4a7+ahM4zIAEyHmM1VlDG
  JWV1hDfSjAqFvlAQVooDxn2Zf7112jdKseEGIaivvPgyMySJihww0=
  -----END SSH SIGNATURE-----
