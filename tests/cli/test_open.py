import pytest

from memdash.cli import launch
from memdash.store import handover


@pytest.mark.parametrize("arguments", [[], ["missing.json"], ["broken.json"]])
def test_bad_input_starts_no_server(memdash, monkeypatch, tmp_path, arguments):
    (tmp_path / "broken.json").write_text('{"turns": [')
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(launch, "serve")
    code, _, error = memdash("open", *arguments)
    assert code == 2
    assert (arguments or ["FILE"])[0] in error


def test_the_link_in_the_browsers_arguments_works_once(memdash, monkeypatch, tmp_path):
    (file := tmp_path / "a.txt").write_text("Ana: Hi.")
    links = []
    monkeypatch.setattr(launch, "serve", lambda _, *paths: links.extend(paths))
    monkeypatch.setattr(handover, "_handover", None)  # so that no later test is handed the file
    memdash("open", file)
    printed, opened = (link.partition("=")[2] for link in links)
    visits = [printed, printed, opened, opened, ""]
    admitted = [bool(handover.handed_to(handover.redeemed(code))) for code in visits]
    assert admitted == [True, True, True, False, False]
