id: adp
version: 1
title: Agentic Development Protocol
summary: Adds the words for writing and verifying software.
extends: aep/1
phases: [decomposition, verification-setup, adversarial-verification]
evidence_kinds: [ess_conformance, trace_conformance]
verifiers: [conformance-runner, trace-checker]
artifact_kinds: [executable-system-specification]
observables: [
  ess_conformance.**, trace_conformance.**, mutation.**, differential.**, invariant.**, clean_room.**, build.**,
  types.**]
