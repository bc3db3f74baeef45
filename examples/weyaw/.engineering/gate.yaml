version: aep-gate/1
profile: gate.checks
