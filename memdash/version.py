"""Which memdash this is."""

import tomllib
from importlib.metadata import PackageNotFoundError, version

from memdash.paths import app_folder


def memdash_version() -> str:
    try:
        return version("memdash")
    except PackageNotFoundError:  # `streamlit run app.py` in a checkout installs nothing
        project = tomllib.loads((app_folder() / "pyproject.toml").read_text("utf-8"))["project"]
        return str(project["version"])
