id: tests-kept
title: No test is removed or newly skipped
summary: Every test that runs on the base still runs after the change.
requires:
  before_completion: [test.removed == 0, test.newly_skipped == 0]
