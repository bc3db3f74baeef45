id: incremental-decomposition
title: Work in small pieces
summary: Coding starts once the work is a story or task with acceptance criteria.
applies_when: task.kind in [feature, bugfix, refactor, migration]
requires:
  before_implementation:
    predicates: artifact.story.exists or artifact.task.exists
    artifacts: acceptance-criteria
