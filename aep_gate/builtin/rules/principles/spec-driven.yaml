id: spec-driven
title: Specify first
summary: This task has an approved specification before coding starts, and meets it at the end.
applies_when: task.kind in [feature, bugfix, refactor, migration]
requires:
  before_implementation:
    artifacts: {kind: specification, status: approved, relation: {kind: specifies, target: task}}
  before_completion: specification.satisfied
evidence: specification
