id: verify-after-action
title: Look again afterwards
summary: An operation ends when the service is seen to be healthy and its recovery is verified.
requires:
  before_completion:
    predicates: [service.health == healthy, verification.recovery.passed]
    evidence:
      - {kind: health_observation, independent: true}
      - {kind: verification, independent: true}
on_failure: {action: escalate, to: oncall}
