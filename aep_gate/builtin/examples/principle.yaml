id: changed-lines-covered
title: Tests cover the changed lines
applies_when: change.code
requires:
  before_completion: coverage.changed_lines.percent >= 80
