id: specification-traced
title: An approved specification, traced to passing checks
summary: Each requirement of this task's specification names a test that passed or a predicate that holds.
requires:
  before_completion:
    predicates: specification.satisfied
    artifacts: {kind: specification, status: approved, relation: {kind: specifies, target: task}}
