id: gate.critical
title: Specified, traced and approved, with no test lost
summary: For code where a mistake is expensive.
protocol: adp/1
extends: gate.standard
principles: [specification-traced, tests-kept]
