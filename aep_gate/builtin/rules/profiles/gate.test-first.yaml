id: gate.test-first
title: The checks pass, and a test proves the change
protocol: adp/1
extends: gate.checks
principles: test-first
