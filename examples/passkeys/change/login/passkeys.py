"""Which passkey belongs to whom, and whether a use of it is fresh. Verifying signatures is the caller's job."""


class Passkeys:
    def __init__(self) -> None:
        self._owners: dict[str, str] = {}
        self._counters: dict[str, int] = {}

    def register(self, user: str, credential: str) -> None:
        if self._owners.setdefault(credential, user) != user:
            raise ValueError("this passkey belongs to someone else")

    def sign_in(self, user: str, credential: str, counter: int) -> bool:
        """An authenticator counts its uses, so a counter that has not grown is a replay or a clone."""
        if self._owners.get(credential) != user or counter <= self._counters.get(credential, 0):
            return False
        self._counters[credential] = counter
        return True
