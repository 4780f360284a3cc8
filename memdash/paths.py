"""Where the app's own files and the user's stored data live. What is stored is private."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

if TYPE_CHECKING:
    from diskcache import Cache

# What releases have left open to other users. MEMDASH_HOME may hold the user's own files too.
_ONCE_PUBLIC = ("runs.sqlite", "replies", "cache/vectors-*", "mem0")


def app_folder() -> Path:
    """The folder with app.py, pages/ and scenarios/: inside the wheel, or else the checkout."""
    package = Path(__file__).resolve().parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


def data_folder() -> Path:
    """Saved runs and caches. Callers create it when they first write."""
    return Path(os.environ.get("MEMDASH_HOME") or platformdirs.user_data_dir("memdash"))


def private_folder(name: str | Path) -> Path:
    """A folder in the data folder, created if need be, that only its owner can enter."""
    folder = data_folder() / name
    data_folder().mkdir(0o700, parents=True, exist_ok=True)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    make_private(folder)
    return folder


def private_cache(name: str | Path, **settings: Any) -> "Cache":
    """A `diskcache.Cache` with these settings, in a `private_folder`."""
    from diskcache import Cache, core

    folder = private_folder(name)
    create_private(folder / core.DBNAME)  # SQLite gives its journals the same mode
    # Large values go in the database too: as files, they would get the umask's mode.
    return Cache(folder, **{"disk_min_file_size": 2**29, **settings})


def create_private(file: Path) -> None:
    """Create an empty file that only its owner can read, unless the file exists."""
    if not file.exists():
        file.touch(0o600)


def make_private(path: Path) -> None:
    """Take other users' access from a file, or from an open folder and all that is in it."""
    with suppress(OSError):  # absent, someone else's, or on a disk that has no modes
        if (mode := path.stat().st_mode) & 0o077:
            for inner in path.iterdir() if stat.S_ISDIR(mode) else ():
                if not inner.is_symlink():
                    make_private(inner)
            path.chmod(mode & 0o700)


def make_stored_data_private() -> None:
    """Close what an earlier release stored, also where no command opens it again."""
    for pattern in _ONCE_PUBLIC:
        for path in data_folder().glob(pattern):
            make_private(path)
