id: provenance-tracking
title: Know where the change came from
summary: Someone other than the author vouches for what the change is.
requires:
  before_completion:
    evidence: {kind: verification, independent: true}
    conditional:
      when: task.kind not in [incident]
      require: {evidence: diff}
