id: property-based-testing
title: Test with generated inputs
summary: A code change holds at least one property over inputs that nobody picked.
applies_when: change.code
requires:
  before_completion: evidence.count.property_test_result >= 1
evidence: {kind: property_test_result, verifier: property-tester, independent: true}
