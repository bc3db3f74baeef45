"""The ways in which git cannot give a range. Each has its own type, so that a caller can handle one and no other."""

from aep_gate.errors import GateError


class NoRepositoryError(GateError):
    """The folder is not in a git repository."""


class UnknownRevisionError(GateError):
    """A name is no branch or commit, here or on the remote."""


class FetchError(GateError):
    """The remote did not give a branch that has to be up to date."""


class NoBaseError(GateError):
    """There is nothing to compare with: the base branch is missing, or the repository has no commit."""


class ConflictError(GateError):
    """The branch does not merge cleanly into its base."""


class NoSharedHistoryError(GateError):
    """The branch and its base have no commit in common."""


class TooShallowError(GateError):
    """The merge base may lie beyond where the clone's history is cut off."""
