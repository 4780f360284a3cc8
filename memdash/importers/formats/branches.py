"""Paths in a tree given by parent links, such as that of a chat's edits and regenerations."""

from collections.abc import Callable, Mapping
from typing import Any

from memdash.core import MemdashError


def newest_leaf(parents: Mapping[str, str | None], created: Callable[[str], Any]) -> str | None:
    with_children = set(parents.values())
    leaves = [node for node in parents if node not in with_children]
    # With no leaf the links form a loop, which `branch` reports.
    return max(reversed(leaves or [*parents]), key=created, default=None)


def branch(parents: Mapping[str, str | None], leaf: str | None) -> list[str]:
    """The nodes from the root down to a leaf."""
    path: list[str] = []
    while leaf is not None and leaf in parents:
        path.append(leaf)
        if len(path) > len(parents):
            raise MemdashError("its messages' parent links form a loop. Export it again.")
        leaf = parents[leaf]
    return path[::-1]
