id: development.standard
title: Everyday development
summary: For changes that others build on. Adds contracts, properties and the production rules.
protocol: adp/1
extends: development.fast
principles: [contract-testing, property-based-testing, approval-gates, reversible-changes]
capabilities:
  allow: [review.request, approval.request]
completion: specification.satisfied and contracts.failed == 0
