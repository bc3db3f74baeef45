"""How much of the project, and of the change, the tests run."""

from aep_gate.documents.catalogue import Settler
from aep_gate.proofs.shown import Explanation, Remedy, Shown
from aep_gate.proofs.subject import Subject
from aep_gate.trust.observation import Observation


class Coverage:
    is_worth_remembering = False

    def is_called_for(self, subject: Subject) -> bool:
        return any(map(_measures, subject.observations))

    def prove(self, subject: Subject, so_far: Shown) -> Shown:
        measuring = [each for each in subject.observations if _measures(each) and each.is_affected]
        for observation in measuring:
            if observation.result.doubt or not observation.result.coverage:
                return Shown(explanations=(_why_unknown(observation),))
        if not measuring and any(check.evidence.coverage for check in subject.selection.on_head):
            # A step that the change affects has not been run.
            return Shown()
        from aep_gate.proofs.coverage_figures import figures

        left_out = [check for check in subject.selection.not_affected if check.evidence.coverage]
        return figures(subject, measuring, left_out)


def _measures(observation: Observation) -> bool:
    names_a_report = observation.check is not None and bool(observation.check.evidence.coverage)
    return names_a_report or observation.pool.kind == "coverage" or bool(observation.result.coverage)


def _why_unknown(observation: Observation) -> Explanation:
    doubt = observation.result.doubt
    if doubt is None:
        return Explanation(Settler.COVERAGE, Remedy.FIX_THE_TESTS, f"{observation.name} failed, so it measured nothing")
    detail = f"{observation.name}: {doubt.text}"
    return Explanation(Settler.COVERAGE, Remedy.REPAIR_THE_CHECK, detail, printed=doubt.printed)
