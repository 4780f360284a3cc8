"""Tables that other programs wrote, or that people typed without quotes."""

from pathlib import Path

import pytest

from memdash.core import MemdashError
from memdash.importers.load import load_bytes, load_path

CHATS = Path(__file__).parent / "chats"


def turns(text):
    (scenario,) = load_bytes(text.encode(), "log.csv").scenarios
    return scenario.turns


def test_newest_first_reads_as_oldest_first_and_the_receipt_says_so():
    backwards, forwards = (load_path(CHATS / f"{end}_first.csv") for end in ("newest", "oldest"))
    assert backwards.scenarios[0].entries == forwards.scenarios[0].entries
    assert "newest to oldest" in backwards.receipt.warnings[0]
    assert forwards.receipt.warnings == ()


@pytest.mark.parametrize(
    ("times", "order"),
    [
        (["3/5/2026", "3/4/2026", "3/4/2026"], "cba"),
        (["10:06", "10:05", "10:04"], "cba"),
        (["23:58", "23:59", "00:01"], "abc"),
        (["2026-03-02", "2026-03-02", "2026-03-02"], "abc"),
        (["2026-03-03", "2026-03-01", "2026-03-02"], "abc"),
    ],
)
def test_rows_are_reversed_only_if_their_times_never_go_forwards(times, order):
    rows = "".join(f"{at},Ana,{text}\n" for at, text in zip(times, "abc", strict=True))
    assert "".join(turn.text for turn in turns(f"time,speaker,text\n{rows}")) == order


def test_text_cut_at_a_comma_is_refused_with_its_lines():
    with pytest.raises(MemdashError, match=r"line 3, line 5: .* in quotes"):
        load_path(CHATS / "bare_comma.csv")


@pytest.mark.parametrize(
    "row", ["Ana,Fine, thanks", "Ana,It is 1,500 euros.", "Ana, So, I will go."]
)
def test_other_cuts(row):
    with pytest.raises(MemdashError, match="line 2: the text holds the separator"):
        turns(f"speaker,text,fact_id\n{row}\n")


@pytest.mark.parametrize(
    "row", ["Ana,Hello, f1", "Ana,Hello., venue", 'Ana,"Fine, thanks",f', "Ana, Hello, venue"]
)
def test_a_space_before_an_id_is_no_cut(row):
    assert len(turns(f"speaker,text,fact_id\n{row}\n")) == 1


@pytest.mark.parametrize(
    ("name", "warning"), [("timeonly.csv", "no full date"), ("usdate.csv", "the day or the month")]
)
def test_turns_are_kept_without_times_that_name_no_day(name, warning):
    imported = load_path(CHATS / name)
    assert [turn.at for turn in imported.scenarios[0].turns] == [None, None]
    assert warning in imported.receipt.warnings[-1]


def test_a_mistake_in_our_own_date_column_is_still_an_error():
    with pytest.raises(MemdashError, match=r"line 2.*not a full date"):
        turns("at,speaker,text\nsoon,Ana,Hi\n")


def test_a_name_beside_a_user_id_is_the_speaker():
    (scenario,) = load_path(CHATS / "username.csv").scenarios
    assert [turn.speaker for turn in scenario.turns] == ["Ines", "Ines", "Karl"]


@pytest.mark.parametrize("header", ["role,text", "speaker,text", "sender,message"])
def test_a_system_row_is_the_system_prompt(header):
    table = (CHATS / "sysrow.csv").read_text().replace("role,text", header)
    (scenario,) = load_bytes(table.encode(), "log.csv").scenarios
    assert (scenario.system, len(scenario.turns)) == ("You are helpful", 2)


@pytest.mark.parametrize("column", ["user_name", "Sender Name", "display-name"])
def test_a_column_of_names_beside_ids_is_the_speaker(column):
    read = turns(f"user_id,{column},content\n1,Ines,Hello.\n2,Karl,Good.\n")
    assert [(turn.speaker, turn.text) for turn in read] == [("Ines", "Hello."), ("Karl", "Good.")]
