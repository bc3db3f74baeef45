id: blast-radius-limitation
title: Bound the damage
summary: The reach of an operation is verified before anything is deployed.
applies_when: task.kind in [incident, release, migration]
requires:
  before_completion:
    predicates:
      - verification.blast-radius.passed
      - missing(evidence.first_seq.deployment_result) or evidence.first_seq.verification < evidence.first_seq.deployment_result
    evidence: {kind: verification, independent: true}
capabilities:
  deny: production.write
  require_approval: deployment.create
