import pytest

from memdash.cli import launch


@pytest.mark.parametrize("arguments", [[], ["missing.json"], ["broken.json"]])
def test_bad_input_starts_no_server(memdash, monkeypatch, tmp_path, arguments):
    (tmp_path / "broken.json").write_text('{"turns": [')
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(launch, "serve")
    code, _, error = memdash("open", *arguments)
    assert code == 2
    assert (arguments or ["FILE"])[0] in error
