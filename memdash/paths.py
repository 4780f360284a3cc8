"""Where the app's own files and the user's stored data live."""

import os
from pathlib import Path

import platformdirs


def app_folder() -> Path:
    """The folder with app.py, pages/ and scenarios/: inside the wheel, or else the checkout."""
    package = Path(__file__).resolve().parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


def data_folder() -> Path:
    """Saved runs and caches. Callers create it when they first write."""
    return Path(os.environ.get("MEMDASH_HOME") or platformdirs.user_data_dir("memdash"))
