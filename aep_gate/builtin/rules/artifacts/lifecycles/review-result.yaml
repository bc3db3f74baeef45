kind: review-result
initial: active
transitions:
  active: archived
