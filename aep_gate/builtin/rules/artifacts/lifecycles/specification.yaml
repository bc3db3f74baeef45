kind: specification
initial: draft
transitions:
  draft: [in_review, archived]
  in_review: [draft, approved, rejected]
  approved: [implemented, superseded, archived]
  implemented: [superseded, archived]
  rejected: archived
  superseded: archived
