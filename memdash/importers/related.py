"""Which files of a folder must be read together, found without parsing them.

A resumed session, a fork or a sub-agent repeats an id of the file that it came from. Reading only
such files together keeps one session in memory at a time.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from memdash.conversation.limits import MEGABYTE
from memdash.core import MemdashError
from memdash.importers.syntax.archive import content_of
from memdash.importers.syntax.members import Member

READ_AT_ONCE = 16 * MEGABYTE

_LINK = re.compile(
    rb'"(?:id(?=": ?"(?:msg_|ses_|\w{8}-))|session(?:Id|_id)|parentID|forked_from_id'
    rb'|(?:parent_)?thread_id)": ?"([^"]{1,100})"'
)
_UUID = re.compile(r"\w{8}(?:-\w{4}){3}-\w{12}")


def related_groups(members: Sequence[Member]) -> list[list[Member]]:
    """The members in groups that share no id, in the order of each group's first."""
    if len(members) < 2 or sum(member.size for member in members) <= READ_AT_ONCE:
        return [list(members)]
    from networkx.utils import UnionFind

    linked = UnionFind()  # of the members' numbers and the ids in them
    for number, member in enumerate(members):
        linked.union(number, *set(_links(member)))
    groups: dict[int, list[Member]] = {}
    for number, member in enumerate(members):
        groups.setdefault(linked[number], []).append(member)
    return list(groups.values())


def _links(member: Member) -> Iterator[bytes]:
    yield from (found.encode() for found in _UUID.findall(member.path.name))
    with suppress(MemdashError, OSError):  # reported when the file is read
        if member.file and member.size > READ_AT_ONCE:
            with member.file.open("rb") as stream:
                while piece := stream.read(READ_AT_ONCE):
                    yield from _LINK.findall(piece)
        else:
            yield from _LINK.findall(content_of(member))
