id: gate.checks
title: The checks pass
summary: For lock files, and for teams that review in another way.
protocol: adp/1
extends: gate.docs
principles: checks-pass
