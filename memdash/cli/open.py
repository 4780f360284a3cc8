"""`memdash open`: the dashboard, on files or folders of this machine."""

import secrets
from pathlib import Path
from typing import Annotated

import typer

from memdash.cli import launch, options, output

Paths = Annotated[list[Path], typer.Argument(metavar="FILE", help="Files or folders.")]


def command(*, files: Paths, reading: options.ReadingFlags, server: launch.Server) -> None:
    """Open the dashboard with these conversations loaded and selected."""
    from memdash.conversation.receipt import Imported
    from memdash.decision.search import ROUNDS_PAST, tokens_in
    from memdash.store.handover import INVITATION_PARAMETER, Handover, hand_over, ticket_for

    scenarios, (receipt,) = options.load_with_receipts(files, reading)
    imports = (Imported(scenarios, receipt),)
    invitation = secrets.token_urlsafe()  # also on loopback, which every local user can reach
    hand_over(Handover(imports, invitation))
    output.note("Only those who follow the link below, whole, see these conversations.")
    # The Overview waits for every conversation, and Decide shows points after the first few.
    page = "memo" if tokens_in(scenarios) > ROUNDS_PAST else ""
    path = f"/{page}?{INVITATION_PARAMETER}="
    launch.serve(server, path + invitation, path + ticket_for(invitation))
