"""Names in a link: bundled ones as they are, and a visitor's own as a code that tells nothing."""

import hmac
import re
from collections.abc import Iterable
from functools import cache

from memdash.conversation.bundled import bundled_agent_logs, bundled_scenarios
from memdash.ui import cookies
from memdash.ui.tab import current_tab

COLLECTIONS = {
    "article": "All article-style",
    "chat": "All everyday chat",
    "episodes": "All agent episodes",
    "agents": "All agent logs",
}
ALL_OWN = "All of mine"  # private too: in another browser it would stand for other conversations

_CODE = re.compile("own-[0-9a-f]{10}")


def spelled(name: str) -> str:
    """How a link writes a name. A code means something only to this visitor's browser or, while
    a saved run is open, to all who can open that run."""
    if _CODE.fullmatch(name) or not is_private([name]):
        return name
    opened = current_tab().opened
    secret = str(opened.saved.saved_at) if opened else cookies.secret(cookies.WORKSPACE)
    signed = hmac.digest(secret.encode(), name.encode("utf-8", "replace"), "sha256")
    return f"own-{signed.hex()[:10]}"


def is_private(names: Iterable[str]) -> bool:
    """Whether any of these names would tell a stranger something."""
    return not _public().issuperset(names)


@cache
def _public() -> frozenset[str]:
    bundled = (*bundled_scenarios(), *bundled_agent_logs())
    speakers = (turn.speaker for each in bundled for turn in each.turns)
    facts = filter(None, (label.triple for each in bundled for label in each.labels))
    entities = (end for fact in facts for end in (fact.subject, fact.object))
    return frozenset(
        (*(each.name for each in bundled), *speakers, *entities, *COLLECTIONS.values())
    )
