version: aep-gate/1
profile: gate.standard
paths:
  - {match: "/src/auth/**", profile: gate.critical}
  - {match: ["/README.md", "/docs/**/*.md"], kind: documentation, profile: gate.docs}
  - {match: "*.lock", kind: dependency-upgrade, profile: gate.checks}
