"""Imports pygit2 without the machine's TLS certificates.

pygit2 loads them on import, which takes as long as the rest of it, and fails if their paths are missing. The gate
leaves all fetching to git.
"""

import os

_NO_CERTIFICATES = {"SSL_CERT_FILE": os.devnull, "SSL_CERT_DIR": os.path.dirname(__file__)}
_saved = {name: os.environ[name] for name in _NO_CERTIFICATES if name in os.environ}
os.environ.update(_NO_CERTIFICATES)
try:
    import pygit2
finally:
    for _name in _NO_CERTIFICATES:
        del os.environ[_name]
    os.environ.update(_saved)

__all__ = ["pygit2"]
