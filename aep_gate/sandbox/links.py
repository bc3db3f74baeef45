"""A folder of links stands in for one of the user's: it reads the same, and what is added to it stays private."""

import os
from contextlib import suppress


def lay_links(original: str, private: str) -> None:
    """Makes the folder `private`, with a link to each entry of `original`."""
    os.makedirs(private, mode=0o700)
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        for name in os.listdir(original):
            os.symlink(os.path.join(original, name), os.path.join(private, name))
