"""Compares paths by their text."""


def is_inside(path: str, *folders: str) -> bool:
    """Says whether a path is one of the folders, or lies below one."""
    return any(f"{path}/".startswith(f"{folder}/") for folder in folders)
