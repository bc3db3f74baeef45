kind: architecture-decision-record
initial: proposed
transitions:
  proposed: [accepted, rejected]
  accepted: superseded
