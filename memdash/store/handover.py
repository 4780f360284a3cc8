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
_tickets: dict[str, str] = {}


def hand_over(handover: Handover | None) -> None:
    global _handover
    _handover = handover


def ticket_for(invitation: str) -> str:
    """A code that stands for the invitation once. Other users can read a browser's arguments."""
    _tickets[ticket := secrets.token_urlsafe()] = invitation
    return ticket


def redeemed(code: str) -> str:
    """The invitation that a link's code stands for, which is itself unless it is a ticket."""
    return _tickets.pop(code, code)


def handed_to(invitation: str | None) -> Handover | None:
    """What a browser that shows this invitation may have."""
    is_invited = _handover and secrets.compare_digest(_handover.invitation, invitation or "")
    return _handover if is_invited else None
