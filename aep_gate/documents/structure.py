"""Checks within one document.

Where a faulty part was cut out, the document is not `whole`. Checks for something missing are then skipped, since
they would report the cut part a second time.
"""

from collections.abc import Iterator, Sequence

from aep_gate.documents.commands import mistakes
from aep_gate.documents.lifecycle import Lifecycle
from aep_gate.documents.parsing import Parsed
from aep_gate.documents.principle import Principle
from aep_gate.documents.source import KeyPath, Source, suggest
from aep_gate.documents.step_map import PLACEHOLDERS, CommandStep, LlmStep, OperatorStep, StepMap
from aep_gate.documents.workflow import Workflow, reach
from aep_gate.verdict import Problem


def check_principle(principle: Principle, parsed: Parsed[Principle]) -> Iterator[Problem]:
    enforced = principle.owed or principle.evidence or principle.verification or principle.capabilities.named
    if parsed.whole and not enforced:
        hint = "add `requires`, `evidence`, `verification` or `capabilities`"
        yield parsed.source.problem("empty_declaration", "the principle enforces nothing", hint, ("id",))
    named: set[str] = set()
    for index, obligation in enumerate(principle.obligations):
        if obligation.id in named:
            message = f"the obligation `{obligation.id}` is declared twice"
            yield parsed.source.problem("duplicate_id", message, "rename one of them", ("obligations", index))
        named.add(obligation.id)


def check_state(workflow: Workflow, name: str, source: Source, at: KeyPath) -> Iterator[Problem]:
    if name not in workflow.states:
        hint = suggest(name, workflow.states, f"use one of: {', '.join(workflow.states)}")
        yield source.problem("unknown_state", f"workflow `{workflow.id}` has no state `{name}`", hint, at)


def check_workflow(workflow: Workflow, parsed: Parsed[Workflow]) -> Iterator[Problem]:
    source = parsed.source
    pairs: set[tuple[str, str]] = set()
    for index, move in enumerate(workflow.transitions):
        if (move.origin, move.to) in pairs:
            message = f"there is more than one transition from `{move.origin}` to `{move.to}`"
            yield source.problem("duplicate_transition", message, "join the guards with `any`", ("transitions", index))
        pairs.add((move.origin, move.to))
    for name, state in workflow.states.items():
        policies = state.on_failure.chain if state.on_failure else ()
        if state.irreversible and any(policy.action == "rollback" for policy in policies):
            message = f"state `{name}` is irreversible, so it cannot be rolled back"
            at = ("states", name, "on_failure")
            yield source.problem("rollback_on_irreversible_state", message, "use `escalate` or `block`", at)
    if not parsed.whole:
        return
    unknown = list(check_state(workflow, workflow.initial, source, ("initial",)))
    for index, move in enumerate(workflow.transitions):
        unknown += check_state(workflow, move.origin, source, ("transitions", index, "from"))
        unknown += check_state(workflow, move.to, source, ("transitions", index, "to"))
    yield from unknown
    if not unknown:
        yield from _check_routes(workflow, source)


def _check_routes(workflow: Workflow, source: Source) -> Iterator[Problem]:
    reached = reach(workflow.initial, workflow.successors)
    for name, state in workflow.states.items():
        if not state.terminal and not workflow.leaving[name]:
            hint = "add a transition from it, or mark it `terminal: true`"
            yield source.problem("dead_end_state", f"nothing leads out of state `{name}`", hint, ("states", name))
        if name not in reached and not workflow.allow_unreachable_states:
            hint = "add a transition to it, or set `allow_unreachable_states: true`"
            yield source.problem("unreachable_state", f"nothing leads to state `{name}`", hint, ("states", name))


def check_lifecycle(lifecycle: Lifecycle, parsed: Parsed[Lifecycle]) -> Iterator[Problem]:
    if not parsed.whole:
        return
    known = lifecycle.statuses
    for key in ("requires", "when", "descriptions", "closed"):
        for status in getattr(lifecycle, key):
            if status not in known:
                hint = suggest(status, known, "add it to `transitions`")
                message = f"the lifecycle has no status `{status}`"
                yield parsed.source.problem("unknown_status", message, hint, (key,), text=status)


def check_command(words: Sequence[str], source: Source, at: KeyPath) -> Iterator[Problem]:
    for position, message, hint, is_certain in mistakes(words):
        yield source.problem("invalid_command", message, hint, (*at, position), warning=not is_certain)


def check_steps(step_map: StepMap, parsed: Parsed[StepMap]) -> Iterator[Problem]:
    source = parsed.source
    needs_judgement = step_map.format.endswith("/2") and parsed.whole
    for state, entry in step_map.states.items():
        if entry.rollback:
            yield from check_command(entry.rollback.run, source, ("states", state, "rollback", "run"))
        # The step that was cut out may have been an llm step.
        has_transcript = not parsed.whole
        for index, step in enumerate(entry.steps):
            at = ("states", state, "steps", index)
            if isinstance(step, OperatorStep):
                continue
            yield from _check_placeholders(step, source, at, has_transcript=has_transcript)
            if isinstance(step, CommandStep):
                yield from check_command(step.run, source, (*at, "run"))
                if step.reset:
                    yield from check_command(step.reset, source, (*at, "reset"))
                continue
            has_transcript = True
            if needs_judgement and not step.judgement:
                hint = "say in `judgement` what the model decides that no command can"
                yield source.problem("missing_field", "an llm step in this format needs `judgement`", hint, at)


def _check_placeholders(
    step: CommandStep | LlmStep, source: Source, at: KeyPath, *, has_transcript: bool
) -> Iterator[Problem]:
    for name in step.placeholders():
        if name == "transcript" and not has_transcript:
            message = "`{transcript}` is used with no llm step before it in this state"
            yield source.problem("unknown_placeholder", message, "move the step after one", at, text=name)
        elif name not in PLACEHOLDERS and not name.startswith("input."):
            written = f"{{{name}}}"
            hint = suggest(name, PLACEHOLDERS, f"use {', '.join(PLACEHOLDERS)} or input.<name>")
            yield source.problem("unknown_placeholder", f"`{written}` is not a placeholder", hint, at, text=written)
