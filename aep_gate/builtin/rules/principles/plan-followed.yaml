id: plan-followed
title: The work keeps to its plan, and is verified
summary: In force under every profile once the task has a plan or a verify record. It can only block.
requires:
  before_completion:
    conditional:
      - when: plan.exists and plan.under_way
        require: [plan.stray_files == 0, plan.steps.open == 0]
      - when: plan.under_way
        require: [verify.passed, verify.open_risks == 0]
