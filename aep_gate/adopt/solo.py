"""A maintainer who works alone: their git signing key becomes a signer, who may approve their own changes."""

import io

from ruamel.yaml.error import YAMLError

from aep_gate.adopt.adoption import Action, Adoption, Edit
from aep_gate.adopt.signers import signer_line
from aep_gate.adopt.step_edits import round_trip
from aep_gate.documents.config import GateConfig
from aep_gate.documents.parsing import parse
from aep_gate.documents.project import HOME
from aep_gate.documents.source import Source
from aep_gate.errors import GateError
from aep_gate.git.repository import Repository
from aep_gate.git.setup import user_email
from aep_gate.languages.survey import Survey
from aep_gate.signing.keys import configured_key, public_half
from aep_gate.trust.admit import is_listed


def own_signer_line(repository: Repository) -> str:
    """A line of `allowed_signers` for the address and the key that `approve` signs with."""
    email = user_email(repository)
    if not email:
        raise GateError("--solo signs under git's user.email, which is not set", "git config user.email ADDRESS")
    return signer_line(public_half(configured_key(repository)), email, email)


def allow_self_approval(adoption: Adoption, survey: Survey, signer: str) -> None:
    """Edits gate.yaml, which `adoption` already creates or keeps."""
    name = signer.split()[0]
    position = next(place for place, edit in enumerate(adoption.edits) if edit.path.startswith(f"{HOME}/gate."))
    edit = adoption.edits[position]
    source = Source(edit.path, edit.content or survey.tree.read(edit.path) or b"")
    config = parse(GateConfig, source).require()
    if is_listed(name, config.self_approval):
        return
    edited = _with_self_approval(source, config, name)
    if edited is None:
        adoption.steps.append(f"{edit.path} cannot be edited safely. Add {name} under `self_approval`.")
        return
    action = Action.UPDATED if edit.action is Action.KEPT else edit.action
    adoption.edits[position] = Edit(edit.path, action, edited)
    adoption.notes.append(f"{name} approves their own changes with: aep-gate approve")
    adoption.notes.append("So can a coding agent that can use the key. Keep it behind a passphrase or a touch.")


def _with_self_approval(config: Source, before: GateConfig, name: str) -> bytes | None:
    """None if the edit would change anything else."""
    try:
        edited = _edited(config.data.decode("utf-8"), name)
    except (YAMLError, UnicodeDecodeError):
        return None
    wanted = before.model_dump() | {"self_approval": (*before.self_approval, name)}
    after = parse(GateConfig, Source(config.path, edited)).document
    return edited if after and after.model_dump() == wanted else None


def _edited(text: str, name: str) -> bytes:
    yaml = round_trip()
    document = yaml.load(text)
    written = io.StringIO()
    if "self_approval" in document:
        listed = document["self_approval"] or []
        document["self_approval"] = [*listed, name] if isinstance(listed, list) else [listed, name]
        yaml.dump(document, written)
    else:
        # Adding to the end leaves every other line as it was typed.
        written.write(text if text.endswith("\n") else f"{text}\n")
        yaml.dump({"self_approval": [name]}, written)
    newline = "\r\n" if "\r\n" in text else "\n"
    return written.getvalue().replace("\r\n", "\n").replace("\n", newline).encode()
