id: gate.standard
title: Tested first, and approved by another person
summary: The default.
protocol: adp/1
extends: gate.test-first
principles: peer-approval
