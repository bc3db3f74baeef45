id: peer-approval
title: A person other than the author approved this change
summary: The approval covers the change's content, so a later edit needs a new one.
requires:
  before_completion: review.approved
