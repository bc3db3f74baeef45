id: static-analysis
title: The analysers find no errors
summary: Linters and type checkers ran and reported none.
requires:
  before_completion: static_analysis.errors == 0
evidence: {kind: static_analysis, independent: true}
