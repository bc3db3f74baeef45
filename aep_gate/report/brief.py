"""A line or two for each commit, on which no check has run."""

from aep_gate.report import outline
from aep_gate.report.escape import line, plain
from aep_gate.verdict import GATE, Actor, Verdict


def render_brief(verdict: Verdict, columns: int) -> str:
    groups = dict(outline.to_do(verdict))
    truth, headline = outline.headline(verdict)
    if not groups:
        return f"{truth.mark} {headline}"
    to_fix = groups.get(Actor.AUTHOR, [])
    needs = {Actor.AUTHOR: f"{len(to_fix)} to fix", Actor.GATE: "checks to run", Actor.PERSON: "a person's approval"}
    ahead = f"{truth.mark} Ahead: {', '.join(needs[actor] for actor in groups)}. See `aep-gate check`."
    return f"{ahead}\n{_on_one_line(to_fix[0], columns)}" if to_fix else ahead


def _on_one_line(entry: outline.Entry, columns: int) -> str:
    # Most commits have nothing to fix, and this import would add a twentieth to their hook.
    from wcwidth import clip, width

    seen = [*map(str, entry.findings[:1]), *entry.seen] if entry.rows[0].origin == GATE else entry.seen
    text = line(plain("  " + ": ".join([entry.title, *seen[:1]])))
    return text if width(text) <= columns else clip(text, 0, columns - 3) + "..."
