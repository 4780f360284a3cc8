"""Paths in a tree given by parent links, such as that of a chat's edits and regenerations."""

from collections.abc import Mapping

from memdash.core import MemdashError


def leaves(parents: Mapping[str, str | None]) -> list[str]:
    with_children = set(parents.values())
    found = [node for node in parents if node not in with_children]
    if parents and not found:
        raise _loop()
    return found


def branch(parents: Mapping[str, str | None], leaf: str | None) -> list[str]:
    """The nodes from the root down to a leaf."""
    path: list[str] = []
    while leaf is not None and leaf in parents:
        path.append(leaf)
        if len(path) > len(parents):
            raise _loop()
        leaf = parents[leaf]
    return path[::-1]


def _loop() -> MemdashError:
    return MemdashError("its messages' parent links form a loop. Export it again.")
