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
    invitation: str  # the secret that a browser must show
    launch: str = field(default_factory=secrets.token_hex)  # each browser is given them once


_handover: Handover | None = None


def hand_over(handover: Handover | None) -> None:
    global _handover
    _handover = handover


def handed_to(invitation: str | None) -> Handover | None:
    """What a browser that shows this invitation may have."""
    is_invited = _handover and secrets.compare_digest(_handover.invitation, invitation or "")
    return _handover if is_invited else None
