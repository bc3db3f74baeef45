# Without the `harness` lines, the llm steps go to Claude Code.
format: aep.driver-steps/1
id: agent
workflow: adp/default/1
title: An agent writes, and a person signs
states:
  specify:
    steps:
      - kind: operator
        prompt: Read the specification, and sign it with `aep-gate approve --artifact spec:passkeys`.
  establish_verifiers:
    steps:
      - kind: llm
        harness: scripted
        prompt: Write the tests that the specification names. Write no implementation.
        scope:
          - {paths: ["tests/unit/**"], write: allowed}
          - {paths: ["**"], write: denied}
      - kind: command
        run: [python, -m, pytest, "{changed_tests}"]
        evidence: {kind: test_result, suite: unit, verifier: test-runner}
  implement:
    visit_budget: 3
    steps:
      - kind: llm
        harness: scripted
        prompt: Make the smallest change that meets the specification.
        scope:
          - {paths: ["login/accounts.py"], write: partial-only}
          - {paths: ["login/**"], write: allowed}
          - {paths: ["**"], write: denied}
  verify:
    steps:
      - kind: command
        run: [python, -m, pytest, tests/unit, "--junitxml={run_directory}/unit.xml"]
        evidence: {kind: test_result, suite: unit, verifier: test-runner, junit: "{run_directory}/unit.xml"}
      - kind: command
        run: [python, -m, pytest, tests/contract]
        evidence: {kind: contract_result, verifier: contract-runner}
      - kind: command
        run: [ruff, check]
        evidence: {kind: static_analysis, verifier: static-analyzer}
  adversarial_verify:
    steps:
      - kind: command
        run: [python, -m, pytest, tests/regression]
        evidence: {kind: test_result, suite: regression, verifier: test-runner}
      - kind: command
        run: [python, -m, tests.properties, "{run_directory}/property.json"]
        evidence: {kind: property_test_result, verifier: property-tester, record: "{run_directory}/property.json"}
  review:
    steps:
      - kind: operator
        prompt: Review the change.
