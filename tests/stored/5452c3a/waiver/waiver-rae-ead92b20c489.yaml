format: aep-gate.signed/1
type: waiver
digest: ca5996de5e41234c730660f455096c3019715a5d6362cff977614e8336971def
waives: test-first
reason: A spike
expires: '2999-01-01T00:00:00Z'
signer: rae@example.com
signed_at: '2027-01-02T15:02:05Z'
signature: |
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAgsqw1W7o8p4Kf46s9MX8Qj2/OjW
  BxggcLjd1/t7dbS5wAAAAOYWVwLWdhdGUtd2FpdmUAAAAAAAAABnNoYTUxMgAAAFMAAAAL
  c3NoLWVkMjU1MTkAAABATKB8VLJkMhbIqb4ahj79K4Cap3hjWBmTG5kEJRiwCwVUteEdZG
  SSCy2L1ceBjtxS+ULCDN0Kn08n/kfsGP/vDg==
  -----END SSH SIGNATURE-----
