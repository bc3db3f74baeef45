id: test-first
title: A test proves the change
summary: >-
  A test fails without the change and notices a fault planted in it, or the change keeps the behaviour that the
  existing tests pin. The order of the commits does not matter.
applies_when: task.kind in [feature, bugfix] and change.code
requires:
  before_implementation: test.first_result == failed or change.keeps_behaviour
