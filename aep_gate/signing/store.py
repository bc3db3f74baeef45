"""Writes a signed record into the work tree, and commits it."""

from pathlib import Path

from aep_gate.documents.project import SIGNED
from aep_gate.errors import GateError
from aep_gate.git.repository import Repository
from aep_gate.signing.keys import key_file
from aep_gate.signing.records import Signed, read_signed, sign


def write_signed(root: str, fields: dict[str, str], key: str) -> Signed:
    """Signs the fields, and gives the record with its path from the root."""
    with key_file(key) as path:
        name, data = sign(fields, path)
    folder = Path(root, SIGNED)
    if folder.resolve() != Path(root).resolve() / SIGNED:
        raise GateError(f"{SIGNED} is a link", "replace it with a folder")
    folder.mkdir(parents=True, exist_ok=True)
    # The branch may hold a link of this name, and writing must not follow it.
    (folder / name).unlink(missing_ok=True)
    (folder / name).write_bytes(data)
    return read_signed(f"{SIGNED}/{name}", data)


def commit_signed(repository: Repository, record: Signed) -> None:
    """Commits this file alone. Whatever else is staged stays staged, and the user's hooks run."""
    path = f":(top,literal){record.path}"
    try:
        repository.git.run("add", "--", path)
        repository.git.run("commit", "--only", "-m", commit_message(record), "--", path)
    except GateError as error:
        raise GateError(f"{record.path} is written, but {error.message}", "commit that file yourself") from None


def commit_message(record: Signed) -> str:
    return f"Add a signed {record.statement.type}"
