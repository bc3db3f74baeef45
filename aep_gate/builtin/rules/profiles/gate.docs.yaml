id: gate.docs
title: A change exists and the documents are valid
summary: For prose. It runs no checks.
protocol: adp/1
workflow: gate/pull-request
capabilities:
  allow: [
    repository.read, repository.write, tests.execute, command.execute, "network.read:public", artifact.read,
    artifact.write, planning.read, planning.write, review.request, approval.request]
  require_approval: [production.write, deployment.create]
