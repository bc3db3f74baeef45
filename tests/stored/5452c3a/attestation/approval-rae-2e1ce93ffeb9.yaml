format: aep-gate.signed/1
type: approval
digest: 3a2e27c0e533daf82bf5bc495153c2fb3e8a12baf0e4345bbf0c4bb2d3753152
signer: rae@example.com
signed_at: '2027-01-02T15:02:07Z'
signature: |
  -----BEGIN SSH SIGNATURE-----
  U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAgsqw1W7o8p4Kf46s9MX8Qj2/OjW
  BxggcLjd1/t7dbS5wAAAAQYWVwLWdhdGUtYXBwcm92ZQAAAAAAAAAGc2hhNTEyAAAAUwAA
  AAtzc2gtZWQyNTUxOQAAAEC9VfmIrQid/aOfM6YSr72xjPghsnFGdv6ZKRn6OkrL8/LcVO
  I47rtXrK2yILamTlo9zE4EnmoA8kbzKNAcqz0L
  -----END SSH SIGNATURE-----
