id: test-first
title: A test of this branch fails without it
summary: The branch's tests are replayed on the base, so commit order does not matter.
applies_when: task.kind in [feature, bugfix] and change.code
requires:
  before_implementation: test.first_result == failed
