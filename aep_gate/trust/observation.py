"""What one check, or one group of reports, showed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from aep_gate.documents.records import Record
from aep_gate.documents.vocabulary import HUMAN_VERIFIERS
from aep_gate.engine.projection import outcome
from aep_gate.formats.results import FAILED, Result, combined
from aep_gate.trust.fold import Pool, verifier
from aep_gate.verdict import Truth

if TYPE_CHECKING:
    from aep_gate.runner.checks import Check

_NEVER_OBSERVED = (*HUMAN_VERIFIERS, "diff")


@dataclass(frozen=True, eq=False)
class Observation:
    name: str
    pool: Pool
    result: Result
    records: tuple[Record, ...] = ()
    check: "Check | None" = None
    """None for reports that were named on the command line."""
    command: str = ""
    output: str = ""
    seconds: float = 0.0
    is_whole: bool = False
    """Whether it is a whole suite, and not some shards of one."""
    is_affected: bool = True
    """False for a step that did not run, because the change touches none of its `paths`."""

    @property
    def truth(self) -> Truth:
        if self.result.errors or self.result.count(FAILED) or any(map(is_bad_news, self.records)):
            return Truth.FALSE
        return Truth.UNKNOWN if self.result.doubt else Truth.TRUE


def is_bad_news(record: Record) -> bool:
    return outcome(record) is False


def tests_in(observations: Iterable[Observation]) -> Result:
    return combined(each.result for each in observations if each.pool.kind in ("test_result", "contract_result"))


def as_observed(record: Record, spoken_by: str | None = None) -> Record | None:
    """A record from a step, the command line or an attestation, with the standing that it really has.

    None if it tries to speak for a person, or to say what changed.
    """
    names_a_verifier = record.producer.producer in ("verifier", "tool")
    name = spoken_by or (record.producer.name if names_a_verifier else "command-line")
    if record.kind in _NEVER_OBSERVED or name in HUMAN_VERIFIERS.values():
        return None
    return record.model_copy(update={"producer": verifier(name)})
