"""Password accounts."""

import hashlib
import hmac
import os


def _digest(password: str, salt: bytes) -> bytes:
    return hashlib.scrypt(password.encode(), salt=salt, n=2**8, r=8, p=1)


class Accounts:
    def __init__(self) -> None:
        self._secrets: dict[str, tuple[bytes, bytes]] = {}

    def register(self, user: str, password: str) -> None:
        salt = os.urandom(16)
        self._secrets[user] = (salt, _digest(password, salt))

    def sign_in(self, user: str, password: str) -> bool:
        salt, expected = self._secrets.get(user, (b"", b""))
        return hmac.compare_digest(_digest(password, salt), expected)
