id: approval-gates
title: A person signs off on production
summary: Touching production takes an approval, and work that deployed there must hold one.
requires:
  before_completion:
    conditional:
      when: defined(deployment.production.status)
      require:
        evidence: {kind: approval, verifier: human-approval, independent: true}
        approvals: {approval: production-change, human: true}
capabilities:
  require_approval: [production.write, "deployment.create:production"]
