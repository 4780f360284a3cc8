import pytest

from memdash.memories import registry


@pytest.fixture(autouse=True)
def _no_plugins_left_behind(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
