"""What `memdash open` has read, for the dashboard that it then starts in the same process.

This is the only way from a path on the server to a page.
"""

import secrets
from dataclasses import dataclass, field

from memdash.conversation.receipt import Imported

INVITATION_PARAMETER = "invitation"


@dataclass(frozen=True)
class Handover:
    imports: tuple[Imported, ...]
    invitation: str | None  # the secret that a browser must show; None: every browser may see them
    launch: str = field(default_factory=secrets.token_hex)  # each browser is given them once


_handover: Handover | None = None


def hand_over(handover: Handover | None) -> None:
    global _handover
    _handover = handover


def handed_to(invitation: str | None) -> Handover | None:
    """What a browser that shows this invitation may have."""
    needed = _handover and _handover.invitation
    return _handover if not needed or secrets.compare_digest(needed, invitation or "") else None
