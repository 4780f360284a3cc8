"""Tables, YAML and transcripts, as editors and spreadsheets really write them."""

import csv
import io
from datetime import datetime

import openpyxl
import pytest

from memdash.conversation.safe_csv import to_csv
from memdash.core import MemdashError
from memdash.importers.load import load_bytes
from tests.importers.templates import TEMPLATES

TABLE = (
    "speaker,text,fact_id,required_fact_ids,ground_truth\n"
    'José,"The café opens at 9, he said.",f1,,\n'
    "Zoë,When does it open?,,f1,9\n"
)


def one(content, name="mine.txt"):
    data = content.encode() if isinstance(content, str) else content
    (scenario,) = load_bytes(data, name).scenarios
    return scenario


def said(content):
    return [(turn.speaker, turn.text) for turn in one(content).turns]


def separated(delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(csv.reader(io.StringIO(TABLE)))
    return out.getvalue()


def saved(book):
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def test_all_templates_hold_the_same_scenario():
    scenarios = {one(content(), name) for name, content in TEMPLATES.values()}
    (scenario,) = scenarios
    assert [query.query_type for query in scenario.queries] == ["update", "join", "unanswerable"]
    assert scenario.queries[1].required_fact_ids == ("venue", "seats")


@pytest.mark.parametrize(
    "variant",
    [
        *(TABLE.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        *map(separated, ";\t|"),
        "sep=;\r\n" + separated(";"),
        TABLE.replace("\n", "\r"),
        "Team chat: March,,\n\n" + TABLE.replace("\n", "\n,,,,\n"),
        TABLE.replace("speaker,text,fact_id", " Speaker , TEXT,Fact ID"),
        TABLE.replace("speaker,text", "Author,Message"),
        TABLE.replace(",,f1,9", ",N/A,['f1'],9"),
        f"```csv\n{TABLE}```",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(variant):
    assert one(variant).queries[0].required_fact_ids == ("f1",)
    assert one(variant) == one(TABLE)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Встреча перенесена на пятницу, офис будет закрыт.", "cp1251"),
        ("会議は金曜日に変更されました。よろしくお願いします。", "cp932"),
        ("It’s “done” – €40.", "cp1252"),
    ],
)
def test_an_old_encoding_is_read_and_named(text, encoding):
    imported = load_bytes(f"Ana: {text}".encode(encoding), "chat.txt")
    assert imported.scenarios[0].turns[0].text == text
    assert encoding in imported.receipt.warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("speaker,text\nAna,Hello, Bo\n", "line 2: there are more cells"),
        ('speaker,text\nAna,"Hello\nBo,Hi\n', "line 2: a quoted cell"),
        ("speaker,text\n\nAna,Hi\n,Who am I?\n", r'turn 2 \(line 4\): the field "speaker"'),
        ("speaker,text,Text\nAna,a,b\n", 'two columns are called "text"'),
        ("speaker,notes\nAna,a\n", 'no column "text"'),
        ("Ana,Hello\nBo,Hi\n", "Add a header row"),
        ("speaker,text\n", "no message"),
        ("%PDF-1.7", "PDF"),
        ("", "empty"),
        ('{"speaker": "A", "text": "a"}\n{oops}\n{"speaker": "A", "text": "b"}', "line 2"),
        ("turns:\n- speaker: A\n  text: a\n  speaker: B\n", 'line 4: "speaker" is there twice'),
        ("turns:\n- speaker: A\n  text: Note: this\n", "line 3, column 13"),
        ("turns: !!python/object/apply:print [1]\n", "asks for code"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(content, message):
    with pytest.raises(MemdashError, match=message):
        one(content, "mine.csv")


def test_a_log_table_groups_by_conversation_and_keeps_roles():
    log = (
        "conversation_id,role,content\n7,system,Be brief.\n7,user,Hi\n8,user,Yo\n7,tool,42\n8,ai,\n"
    )
    first, second = load_bytes(log.encode(), "log.csv").scenarios
    assert (first.name, first.system, len(second.turns)) == ("7", "Be brief.", 1)
    assert [turn.role for turn in first.turns] == ["user", "tool"]


def test_a_database_dumps_nulls_ask_nothing():
    assert said("speaker,text,fact_id,ground_truth\nAna,None,NULL,NULL\n") == [("Ana", "None")]


def test_quotes_in_an_unquoted_tsv_are_text():
    assert said('speaker\ttext\nAna\t"Done" is too strong.\n') == [("Ana", '"Done" is too strong.')]


def test_a_workbook_reads_as_it_is_shown_with_a_scenario_for_each_sheet():
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Two")):
        sheet.append(["A title"])
        sheet.append([None, "Speaker", "Text", "At", "Ground truth"])
        sheet.append([None, "Ana", 12, datetime(2026, 3, 2, 9)])
        sheet.append([None, "Bo", "How much?", None, 0.05])
        sheet["E4"].number_format = "0%"
    first, second = load_bytes(saved(book), "book.xlsx").scenarios
    assert (first.name, second.name) == ("Sheet", "Two")
    assert (first.turns[0].text, first.turns[0].at) == ("12", datetime(2026, 3, 2, 9))
    assert first.queries[0].ground_truth == "5%"


def test_yaml_values_mean_what_they_say():
    turns = "".join(f"- {{<<: *a, text: {text}}}\n" for text in ("no", "3.10", "012", "12:30"))
    assert said(f"# Mine\nturns:\n- &a {{speaker: Ana, text: Hi}}\n{turns}") == [
        ("Ana", text) for text in ("Hi", "no", "3.10", "012", "12:30")
    ]


@pytest.mark.parametrize(
    "transcript",
    [
        "Ana Li: We ship at 10:30.\nBo: Fine.",
        "Stand-up notes\n\n  \nAna Li: We ship at 10:30.  \r\n\r\nBo : Fine.\r\n",
        "**Ana Li:** We ship at 10:30.\n**Bo**: Fine.",
        "[2026-03-02 10:04] Ana Li: We ship at 10:30.\n[2026-03-02 10:05] Bo: Fine.",
        "13/03/2026, 10:04 - Ana Li: We ship at 10:30.\n13/03/2026, 10:05 - Bo: Fine.",
        "Ana Li (10:04): We ship at 10:30.\nBo (10:05): Fine.",
        "Ana Li said:\nWe ship at 10:30.\nBo said:\nFine.",
        "\x1b[32mAna Li:\x1b[0m We ship at 10:30.\nBo: Fine.",
    ],
)
def test_transcript_styles(transcript):
    assert said(transcript) == [("Ana Li", "We ship at 10:30."), ("Bo", "Fine.")]


def test_a_colon_inside_a_message_starts_no_turn():
    message = "Use id, name, message\nNote: soon\nHere is the plan: go\nhttps://a.invalid"
    message += "\n```\nkey: 1\n```"
    imported = load_bytes(f"Ana: {message}\nBo (query): When?".encode(), "chat.txt")
    assert [entry.text for entry in imported.scenarios[0].entries] == [message, "When?"]
    assert imported.receipt.questions == 1
    assert '"Note"' in imported.receipt.warnings[0]


def test_prose_is_no_transcript():
    with pytest.raises(MemdashError, match="no conversation was found"):
        one("Dear all,\nthe plan is as follows: we wait.\n")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "\t=1", "'=1", "a;=1"])
def test_no_downloaded_cell_is_a_formula_and_the_text_comes_back(text):
    data = to_csv(["speaker", "text", "=n"], [["Ana", text, -1.5]])
    header, row = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    assert (header[2], row[2]) == ("'=n", "-1.5")
    assert row[1].lstrip()[0] not in "=+-@"
    assert f'"{row[1]}"'.encode() in data
    assert one(data).turns[0].text == text.strip()


def test_a_named_encoding_overrides_the_detected_one_and_the_receipt_shows_a_line():
    data = "Ana: Hi.\nBo: Zażółć gęślą jaźń".encode("cp1250")
    imported = load_bytes(data, "chat.txt", encoding="cp1250")
    assert imported.scenarios[0].turns[1].text == "Zażółć gęślą jaźń"
    assert imported.receipt.encoding == "cp1250"
    assert '"Bo: Zażółć gęślą jaźń"' in imported.receipt.warnings[0]
    for name in ("latin-99", "hex"):
        with pytest.raises(MemdashError, match=f'no encoding "{name}"'):
            load_bytes(data, "chat.txt", encoding=name)


def test_text_that_starts_like_a_bitmap_is_text():
    assert said("BM: Déjà vu.\nAna: Yes.") == [("BM", "Déjà vu."), ("Ana", "Yes.")]


def test_a_name_is_one_speaker_however_its_accent_is_stored():
    assert said("Zoë: Hi.\nBo: Yo.\nZoe\u0308: Bye.")[2] == ("Zoë", "Bye.")


@pytest.mark.parametrize("slip", ["INES", "Ines."])
def test_two_spellings_of_a_speaker_are_pointed_out(slip):
    imported = load_bytes(f"speaker,text\nInes,Hi\n{slip},Bye\n".encode(), "chat.csv")
    assert imported.receipt.warnings == (f'"Ines" and "{slip}" were read as two speakers.',)
