id: clean-room
title: Rebuild from the specification alone
summary: A reimplementation works from an approved specification and cannot fetch the original.
applies_when: change.clean_room == true
requires:
  before_implementation:
    artifacts: {kind: specification, status: approved, relation: {kind: specifies, target: task}}
  before_completion: verification.clean-room.passed
evidence: {kind: verification, independent: true}
capabilities: {deny: network.read}
