kind: story
initial: draft
transitions:
  draft: [proposed, archived]
  proposed: [draft, active, rejected]
  active: [implemented, archived]
  implemented: archived
  rejected: archived
