id: reversible-changes
title: Keep a way back
summary: Each deployment names the revision that a rollback would restore.
requires:
  before_completion:
    conditional:
      when: defined(deployment.revision)
      require: deployment.previous_revision.exists
on_failure:
  action: rollback
  rollback: {require: deployment.previous_revision.exists}
