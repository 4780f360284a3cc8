"""Progress on a pipe."""

from memdash.cli import output


def test_long_work_says_how_long_is_left_when_piped(monkeypatch, capsys):
    now = [0.0]
    monkeypatch.setattr("memdash.english.pace.monotonic", lambda: now[0])
    with output.progress("Reading") as report:
        for now[0], done in ((1, 0.01), (30, 0.1), (31, 0.11), (60, 0.75)):
            report(done, "a file")
    assert capsys.readouterr() == (
        "",
        "Reading: 10%, about 4 min left\nReading: 75%, about 20 s left\n",
    )
