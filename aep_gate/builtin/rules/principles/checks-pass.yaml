id: checks-pass
title: The unit suite ran and passed
summary: A run that executed no test gives no count of failures, so it does not pass.
requires:
  before_review: tests.unit.failed == 0
  before_completion: tests.unit.failed == 0
