"""The one exception that reaches users as a message and not as a bug."""


class GateError(Exception):
    """The gate cannot answer. `hint` says what to do about it."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class ReportError(GateError):
    """A step's report cannot be read. The message may quote it, so it is never sent to a forge."""
