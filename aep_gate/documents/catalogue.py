"""Every topic that a rule can depend on: the values it can take, and what can settle it.

To add a fact, add one line to `_FACTS`. The first line that matches a name decides. In a pattern:

- `{a,b}` is either word, and `*` is any one segment;
- `.**` is any number of further segments, or none;
- `<suite>` is any one segment, and fills the field of `Meaning` that has that name.
"""

from enum import Enum, auto
from typing import NamedTuple

from aep_gate.documents.model import FactValue
from aep_gate.verdict import TopicKind

Domain = type | tuple[str, ...]
"""The values that a fact can take: those of a type, or a few fixed words."""


class Settler(Enum):
    """What can give a topic its value."""

    PERSON = auto()
    CHECK = auto()
    REPLAY = auto()
    """The proofs of test-first, which begin with a run of the branch's tests without its change."""
    FAULTS = auto()
    """The faults that are planted in the change."""
    BASE_TESTS = auto()
    """The comparison of the branch's tests with those of the base."""
    COVERAGE = auto()
    SPECIFICATION = auto()
    """The tracing of the task's specification to the tests."""
    WORK_PLAN = auto()
    ARTIFACT_STORE = auto()
    GIT = auto()
    TASK = auto()
    """The task, its profile, or the settings for the changed paths."""
    ENGINE = auto()


class Meaning(NamedTuple):
    """What the catalogue says of one topic. Text that does not apply to the topic is empty."""

    settled_by: Settler
    evidence: str = ""
    """The kind of record that it takes. It is empty for a verifier, who may speak through any kind."""
    suite: str = ""
    verifier: str = ""
    approval: str = ""
    artifact: str = ""
    """The kind of artifact that it is about."""
    status: str = ""
    """The status that those artifacts must have to be counted."""
    reads_artifacts: bool = False
    false_is_unfinished: bool = False
    """Whether it is false only until the work is finished or a person has looked, so that nothing is broken."""
    when_absent: FactValue | None = None
    """Its value when the artifact store holds nothing that it would count."""


class Entry(NamedTuple):
    pattern: str
    values: Domain | None
    """None where nothing projects the fact: a task may declare it, or it may be misspelt."""
    meaning: Meaning


def _check(evidence: str) -> Meaning:
    return Meaning(Settler.CHECK, evidence)


def _unfinished(meaning: Meaning) -> Meaning:
    return meaning._replace(false_is_unfinished=True)


def _with_artifacts(meaning: Meaning) -> Meaning:
    return meaning._replace(reads_artifacts=True)


_RESULT = ("passed", "failed", "inconclusive", "skipped")
_DISPOSITION = ("approved", "changes_requested", "rejected")
_DECISION = ("granted", "denied")
_DEPLOYMENT = ("in_progress", "succeeded", "failed", "rolled_back")
_HEALTH = ("healthy", "degraded", "unhealthy")

_TASK = Meaning(Settler.TASK)
_GIT = Meaning(Settler.GIT)
_ENGINE = Meaning(Settler.ENGINE)
_WORK_PLAN = Meaning(Settler.WORK_PLAN)
_PERSON = _unfinished(Meaning(Settler.PERSON))
_STORE = _with_artifacts(_unfinished(Meaning(Settler.ARTIFACT_STORE)))
_SPECIFICATION = _with_artifacts(_unfinished(Meaning(Settler.SPECIFICATION, "specification")))
_REPLAY = _unfinished(Meaning(Settler.REPLAY, "test_result"))
_COVERAGE = Meaning(Settler.COVERAGE, "test_result")
_TESTS = _check("test_result")
_REGRESSION_TESTS = _TESTS._replace(suite="regression")
_ANY_CHECK = Meaning(Settler.CHECK)

_SEQUENCE = "evidence.{count,first_seq,last_seq}"
# These records count only against the current specification, whose digest is in the artifact store.
_ESS_KINDS = ("ess_conformance", "ess_conformance_v2", "ess_conformance_coverage_v1")

_FACTS = (
    # The task, and what it or the changed paths may declare.
    Entry("task.{id,kind,objective,profile,subject}", str, _TASK),
    Entry("change.keeps_behaviour", bool, _REPLAY),
    Entry("author.is_agent", bool, _GIT),
    Entry("{task,change,risk,severity}.**", None, _TASK),
    # The diff.
    Entry("{diff,source_diff}.exists", bool, _GIT),
    Entry("diff.{files_changed,lines_added,lines_removed}", float, _GIT),
    Entry("{diff,source_diff}.**", None, _GIT),
    # Tests.
    Entry("tests.<suite>.{passed,failed,skipped,total}", float, _TESTS),
    Entry("tests.<suite>.result", _RESULT, _TESTS),
    Entry("tests.<suite>.exists", bool, _TESTS),
    Entry("tests.<suite>.**", None, _TESTS),
    Entry("<suite>_tests.{passed,failed}", float, _TESTS),
    Entry("<suite>_tests.result", _RESULT, _TESTS),
    Entry("regression_suite.result", _RESULT, _REGRESSION_TESTS),
    Entry("regression_suite.**", None, _REGRESSION_TESTS),
    Entry("test.result", _RESULT, _TESTS),
    Entry("test.exists", bool, _TESTS),
    Entry("test.first_result", _RESULT, _REPLAY),
    Entry("test.{removed,newly_skipped}", float, Meaning(Settler.BASE_TESTS, "test_result")),
    Entry("{test,tests,unit_tests,contract_tests}.**", None, _TESTS),
    Entry("faults.{planted,unnoticed,unnoticed_functions}", float, _unfinished(Meaning(Settler.FAULTS, "test_result"))),
    Entry("coverage.{lines,changed_lines}.percent", float, _COVERAGE),
    Entry("coverage.**", None, _COVERAGE),
    # The other checks.
    Entry("static_analysis.{errors,new_errors,warnings}", float, _check("static_analysis")),
    Entry("static_analysis.result", _RESULT, _check("static_analysis")),
    Entry("static_analysis.exists", bool, _check("static_analysis")),
    Entry("static_analysis.**", None, _check("static_analysis")),
    Entry("contracts.{checked,failed,breaking_changes}", float, _check("contract_result")),
    Entry("contracts.result", _RESULT, _check("contract_result")),
    Entry("contracts.exists", bool, _check("contract_result")),
    Entry("contracts.**", None, _check("contract_result")),
    Entry("property_test.*.result", _RESULT, _check("property_test_result")),
    Entry("property_test.*.{passed,exists,seed.exists}", bool, _check("property_test_result")),
    Entry("property_test.*.cases", float, _check("property_test_result")),
    Entry("property_test.*.seed", str, _check("property_test_result")),
    Entry("property_test.**", None, _check("property_test_result")),
    Entry("verification.*.status", _RESULT, _check("verification")),
    Entry("verification.*.passed", bool, _check("verification")),
    Entry("*_verified", bool, _check("verification")),
    Entry("verification.**", None, _check("verification")),
    Entry("ess_conformance.status", _RESULT, _check("ess_conformance")),
    Entry("ess_conformance.passed", bool, _check("ess_conformance")),
    Entry("ess_conformance.spec_digest", str, _check("ess_conformance")),
    Entry("ess_conformance.scenarios.{total,failed}", float, _check("ess_conformance")),
    Entry("ess_conformance.**", None, _check("ess_conformance")),
    Entry("trace_conformance.status", _RESULT, _check("trace_conformance")),
    Entry("trace_conformance.passed", bool, _check("trace_conformance")),
    Entry("trace_conformance.spec_digest", str, _check("trace_conformance")),
    Entry("trace_conformance.expectations.{total,gapped,unknown}", float, _check("trace_conformance")),
    Entry("trace_conformance.**", None, _check("trace_conformance")),
    # Running systems.
    Entry("deployment.status", _DEPLOYMENT, _check("deployment_result")),
    Entry("deployment.*.status", _DEPLOYMENT, _check("deployment_result")),
    Entry("deployment.{succeeded,previous_revision.exists}", bool, _check("deployment_result")),
    Entry("deployment.{environment,revision,previous_revision}", str, _check("deployment_result")),
    Entry("deployment.**", None, _check("deployment_result")),
    Entry("service.**.health", _HEALTH, _check("health_observation")),
    Entry("service.**", None, _check("health_observation")),
    Entry("metric.*.**", float, _check("metric_observation")),
    # People.
    Entry("review.approvals", float, _PERSON),
    Entry("review.result", _DISPOSITION, _PERSON),
    Entry("review.{approved,by_human,changes_requested,rejected}", bool, _PERSON),
    Entry("review.<artifact>.result", _DISPOSITION, _with_artifacts(_PERSON)),
    Entry("review.<artifact>.{approved,by_human}", bool, _with_artifacts(_PERSON)),
    Entry("review.<artifact>.blocking_findings", float, _with_artifacts(_PERSON)),
    Entry("approval.<approval>.{granted,by_human}", bool, _PERSON),
    Entry("approval.<approval>.decision", _DECISION, _PERSON),
    Entry("approval.<approval>.**", None, _PERSON),
    Entry("approvals.granted", float, _PERSON),
    Entry("{review,approval,approvals}.**", None, _PERSON),
    # Artifacts.
    Entry("artifact.total", float, _STORE),
    Entry("artifact.<artifact>.exists", bool, _STORE._replace(when_absent=False)),
    Entry("artifact.<artifact>.count", float, _STORE._replace(when_absent=0)),
    Entry("artifact.<artifact>.<status>.count", float, _STORE._replace(when_absent=0)),
    Entry("artifact.<artifact>.approved", bool, _STORE),
    Entry(
        "artifact.<artifact>.{schema_valid,sections_present,reviewed,current,relationship_valid}",
        bool,
        _with_artifacts(_unfinished(_check("artifact"))),
    ),
    Entry("artifact.<artifact>.<status>.*", None, _STORE),
    Entry("artifact.<artifact>.**", None, _STORE),
    Entry("specification.{satisfied,exists}", bool, _SPECIFICATION),
    Entry("specification.{requirements.total,requirements.satisfied,unsatisfied.count}", float, _SPECIFICATION),
    Entry("specification.**", None, _SPECIFICATION),
    # The author's work plan and verify record.
    Entry("plan.{exists,under_way}", bool, _WORK_PLAN),
    Entry("plan.{stray_files,deviations,accepted_limits}", float, _WORK_PLAN),
    Entry("plan.steps.{total,done,open}", float, _unfinished(_WORK_PLAN)),
    Entry("verify.{exists,passed}", bool, _unfinished(_WORK_PLAN)),
    Entry("verify.open_risks", float, _unfinished(_WORK_PLAN)),
    Entry("{plan,verify}.*.**", None, _WORK_PLAN),
    # How many records there are of a kind, and in which order they came.
    Entry("evidence.first_seq.test_result", float, _REPLAY),
    Entry(_SEQUENCE + ".{review,approval}", float, _PERSON),
    Entry(_SEQUENCE + ".diff", float, _unfinished(_GIT)),
    Entry(_SEQUENCE + ".specification", float, _SPECIFICATION),
    *(Entry(f"{_SEQUENCE}.{kind}", float, _with_artifacts(_unfinished(_check(kind)))) for kind in _ESS_KINDS),
    Entry(_SEQUENCE + ".<evidence>", float, _unfinished(_ANY_CHECK)),
    # The engine's own.
    Entry("evidence.{missing,lapsed}", float, _unfinished(_ENGINE)),
    Entry("required_evidence.missing", float, _unfinished(_ENGINE)),
    Entry("state.current", str, _ENGINE),
    Entry("state.*.**.entered", bool, _ENGINE),
    Entry("workflow.terminal", bool, _ENGINE),
    Entry("principle.*.active", bool, _ENGINE),
    Entry("{evidence,required_evidence,state,workflow,principle}.**", None, _ENGINE),
    # A metric is also projected under its bare name, so any other fact may be one.
    Entry("*.**", None, _check("metric_observation")),
)

_EVIDENCE = (
    Entry("{review,approval}", None, _PERSON),
    Entry("diff", None, _GIT),
    Entry("specification", None, _SPECIFICATION),
    *(Entry(kind, None, _with_artifacts(_check(kind))) for kind in _ESS_KINDS),
    Entry("<evidence>", None, _ANY_CHECK),
)

_REVIEWS = (
    # The subject is one artifact, such as `design:passkeys`, or else a kind.
    Entry("*:*", None, _with_artifacts(_PERSON)),
    Entry("<artifact>", None, _with_artifacts(_PERSON)),
)

_VERIFIERS = (
    Entry("{human-review,human-approval}", None, _with_artifacts(_PERSON)),
    Entry("<verifier>", None, _ANY_CHECK),
)

CATALOGUE: dict[TopicKind, tuple[Entry, ...]] = {
    TopicKind.FACT: _FACTS,
    TopicKind.EVIDENCE: _EVIDENCE,
    TopicKind.VERIFIER: _VERIFIERS,
    TopicKind.ARTIFACT: (Entry("<artifact>", None, _STORE),),
    TopicKind.REVIEW: _REVIEWS,
    TopicKind.APPROVAL: (Entry("<approval>", None, _PERSON),),
}
"""The last entry of each kind matches every name. Only a fact's name has segments: any other is matched whole."""
