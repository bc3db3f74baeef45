# A job for .gitlab-ci.yml. Each requirement shows as a test in the merge request; turn on "Pipelines must succeed".
# The gate does not read GitLab's approvals: people approve with `aep-gate approve`, or the profile is gate.test-first.
# Replace _HOST_, _OWNER_ and _COMMIT_ with where the gate's repository is, and the commit to use.

# A branch with a merge request gets one pipeline, with all your jobs in it. Without these rules, jobs that have no
# `rules` would run in a second pipeline, which the merge does not wait for. If you have `workflow`, merge the two.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always

aep-gate:
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    # `-I` keeps a venv.py or pip.py in the checkout under review from being imported.
    - python -I -m venv /opt/aep-gate
    - /opt/aep-gate/bin/python -I -m pip install git+https://_HOST_/_OWNER_/aep-gate@_COMMIT_
    - python -m pip install -e . pytest
    - export PATH="$PATH:/opt/aep-gate/bin"
  script:
    - aep-gate check --format junit > aep-gate.xml
  artifacts:
    when: always
    reports:
      junit: aep-gate.xml
