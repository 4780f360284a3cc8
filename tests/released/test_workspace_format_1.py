"""workspaces-1.sqlite is what format 1 wrote. Never rewrite it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from memdash.store.workspace import Workspace
from tests.released.test_stored_formats import BILLING, HERE, REFUND


def test_workspaces_of_format_1(tmp_path):
    path = Path(shutil.copy(HERE / "workspaces-1.sqlite", tmp_path))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE workspaces SET used_on = date('now')")  # or it has expired
    workspace = Workspace(path, "the secret")
    assert workspace.conversations() == {"refund": REFUND}
    assert workspace.shelf("unpicked") == (BILLING,)
    assert workspace.values("terms/") == {"volume": "777"}
    (step,) = workspace.steps()
    workspace.undo(step.id)
    assert list(workspace.conversations().values()) == [BILLING, REFUND]
