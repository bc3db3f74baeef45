"""What a signed record can say."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, RootModel

from aep_gate.documents.identifiers import ArtifactId, Digest, Kebab, ToolName
from aep_gate.documents.model import Model, Text
from aep_gate.documents.times import When


class _Statement(Model):
    format: Literal["aep-gate.signed/1"]
    signer: Text
    signed_at: When


class ChangeApproval(_Statement):
    """A person approves a change, or grants it one named approval."""

    type: Literal["approval"]
    digest: Digest
    approval: Kebab | None = None
    declared: Kebab | None = None
    """The kind that the subjects of the commits declared by their prefix, when this was signed."""


class ArtifactApproval(_Statement):
    type: Literal["artifact-approval"]
    artifact: ArtifactId
    digest: Digest


class Waiver(_Statement):
    type: Literal["waiver"]
    digest: Digest
    waives: Text
    reason: Text
    expires: When


class Attestation(_Statement):
    """Records that were made elsewhere, such as a hardware test, bound to the tree that they describe."""

    type: Literal["attestation"]
    tree: Digest
    verifier: ToolName
    records: Text
    """The evidence file, as text."""


Statement = ChangeApproval | ArtifactApproval | Waiver | Attestation


class SignedFile(RootModel[Any]):
    model_config = ConfigDict(frozen=True, defer_build=True)

    root: Annotated[Statement, Field(discriminator="type")]
