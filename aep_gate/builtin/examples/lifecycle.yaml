kind: runbook
initial: draft
transitions:
  draft: [approved, rejected]
  approved: archived
