id: least-privilege
title: No more access than the work needs
summary: Secrets stay closed, and anything that changes the outside world is asked for first.
capabilities:
  deny: secret.read
  require_approval: [production.write, deployment.create, network.write]
