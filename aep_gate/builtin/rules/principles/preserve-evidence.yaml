id: preserve-evidence
title: Capture before you fix
summary: Mitigation destroys the traces of an incident, so they are recorded first.
applies_when: task.kind == incident
requires:
  before_mitigation:
    evidence:
      - {kind: metric_observation, verifier: telemetry-query}
      - artifact
    artifacts: incident-report
