"""Chats as people paste and export them. The files in chats/ are invented."""

import io
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdash.conversation.receipt import Notes
from memdash.core import MemdashError
from memdash.importers.load import load_bytes, load_files, load_path
from memdash.importers.syntax.transcript.read import transcript_records

CHATS = Path(__file__).parent / "chats"
LRM = "\u200e"


def load(text):
    return load_bytes(text.encode(), "chat.txt")


def lines(imported):
    (scenario,) = imported.scenarios
    return [turn.line for turn in scenario.turns]


def speakers(imported):
    return [turn.speaker for turn in imported.scenarios[0].turns]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("wa_number.txt", ["Ines", "Karl", "+44 7700 900123", "Ines", "Karl"]),
        ("lastfirst.txt", ["Ines", "Berg, Karl"] * 2),
        ("intl.txt", ["田中", "Ирина", "محمد", "प्रिया", "José María de la Cruz"] * 2),
        ("md_bold.md", ["User", "Assistant"] * 2),
        ("md_head.md", ["User", "Assistant"] * 2),
        ("chatgpt_copy.md", ["You", "ChatGPT"] * 2),
        ("otter.txt", ["Ines Roy", "Karl Berg", "Ines Roy"]),
        ("slack_copy.txt", ["Ines Roy", "Karl Berg", "Ines Roy"]),
        ("srt.srt", ["Ines", "Karl"]),
        ("fence.txt", ["Ines", "Karl"] * 3),
        ("nbsp.txt", ["Ines", "Karl", "Ines"]),
        ("wa_es.txt", ["Inés", "Karl"]),
        ("irc.txt", ["alice", "bob", "alice"]),
    ],
)
def test_who_speaks(name, expected):
    imported = load_path(CHATS / name)
    assert (speakers(imported), imported.receipt.warnings) == (expected, ())


LAYOUTS = [
    "{who}: {text}",
    "{who}: {text}\n",
    "{who}:\n{text}\n",
    "**{who}:** {text}\n",
    "**{who}**\n{text}\n\n---\n",
    "### {who}\n\n{text}\n",
    "{who} said:\n{text}",
    "<{who}> {text}",
    "[{who}] {text}",
    "[10:0{n}] {who}: {text}",
    "[10:0{n}:00] <{who}> {text}",
    "2026-03-14 10:0{n}:00 {who}: {text}",
    "14/03/2026, 10:0{n} - {who}: {text}",
    "[10:0{n}, 14/03/2026] {who}: {text}",
    "[14/03, 10:0{n}] {who}: {text}",
    "{who} (00:0{n}): {text}",
    "{who} (00:0{n}):\n{text}\n",
    "**{who}** (10:0{n}): {text}",
    "{who}  0:0{n}\n{text}\n",
    "{who} 10:0{n} AM\n{text}",
    "{who}\n  10:0{n} AM\n{text}",
    "{who}  [10:0{n} AM]\n{text}",
    "{who} — Today at 10:0{n}\n{text}",
    "{who} — 14/03/2026 10:0{n}\n{text}",
    "{who}, [14.03.2026 10:0{n}]\n{text}\n",
    "[{who}] 10:0{n}:00\n{text}\n",
    "[10:0{n} AM] {who}\n{text}",
    "[3/14/2026 10:0{n} AM] {who}\n{text}\n\n{{Reactions}}\n👍 (2)\n",
    "10:0{n}:00 From {who} to Everyone:\n{text}",
    "00:0{n}:00\t{who}:\t{text}",
]
MESSAGES = [
    "The venue is Mill House.",
    "See you at 10:30",
    "Two things:\n- Speed: it is fast.\n- Cost: it is free.",
    "Steps below.\n1. **Install**: run apt.\n2. **Configure**: edit it.",
    "Wrap it in ``` please.",
    "Like this\n```\nHost: a\nPort: 1\n```",
    "Details:\nVenue: Mill House\nBudget: 500",
    "Read https://a.invalid/x\nNote: soon",
]


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(
    st.sampled_from(LAYOUTS),
    st.sampled_from([("Ines", "Karl"), ("User", "Assistant"), ("ines_v", "田中")]),
    st.lists(st.sampled_from(MESSAGES), min_size=4, max_size=4),
    st.sampled_from(["", "# Weekly sync\n\n", "Meeting: Launch\nDate: 14 March\n\n"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_message_in_any_layout_comes_back(layout, pair, messages, title, line_end):
    turns = list(zip(pair * 2, messages, strict=True))
    body = "\n".join(layout.format(who=w, text=t, n=n) for n, (w, t) in enumerate(turns))
    imported = load((title + body).replace("\n", line_end))
    assert lines(imported) == [f"{who}: {text}" for who, text in turns]


def test_labels_in_a_models_replies_are_text_and_a_third_party_is_not():
    reply = "Two options.\nPostgres: relational\nRedis: in memory"
    chat = f"User: Compare.\nAssistant: {reply}\nUser: Again.\nAssistant: {reply}\nUser: Help!\n"
    imported = load(f"System: Be brief.\n{chat}Dana: I am taking over.\nUser: Thanks.")
    assert speakers(imported) == ["User", "Assistant"] * 2 + ["User", "Dana", "User"]
    assert imported.scenarios[0].system == "Be brief."
    assert '"Postgres", "Redis" were read as text' in imported.receipt.warnings[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("User: Hi.\nAI: Here.\nRedis: It is fast.\n" * 2, ["User", "AI"] * 2),
        ("User: Hi.\nAI: Here.\nCritic: Wrong.\n" * 2, ["User", "AI", "Critic"] * 2),
        ("A: Hi\n\nB: Options:\n\nTea: hot\n\nMilk: cold\n\nA: Tea\n\nB: Fine", [*"ABAB"]),
        ("Ines: Plan\n10:00 - Karl: intro\nKarl: Fine\nInes: Good", ["Ines", "Karl", "Ines"]),
        ("Ines\n10:05 AM\nHi\n10:06\nMore\nKarl\n10:07 AM\nOk", ["Ines", "Karl"]),
        ("~ mira: Hi\nKarl's iPhone: Yo", ["mira", "Karl's iPhone"]),
        ("[10:04] Ines: a\n[10:05] Ines from the gym: b", ["Ines", "Ines from the gym"]),
        ("10:04 <al> hi\n10:05 * bo waves: hi\n10:05 < bo> al: yo", ["al", "bo"]),
        ("2026-03-02 10:04:01\tal\tHi\n2026-03-02 10:04:05\tbo\tal: yo", ["al", "bo"]),
    ],
)
def test_names_labels_and_notices_are_told_apart(text, expected):
    assert speakers(load(text)) == expected


def test_a_line_without_the_files_stamp_is_text_and_the_receipt_says_so():
    imported = load("[10:04] Ines: He wrote\nKarl: no\n[10:05] Karl: I did.")
    assert lines(imported) == ["Ines: He wrote\nKarl: no", "Karl: I did."]
    assert '"Karl" were read as text' in imported.receipt.warnings[0]


def test_a_typed_transcript_may_date_some_lines_and_quote_a_log():
    text = "Ines: Look\n[10:01] ERROR: disk\n[2026-03-02 10:04] Karl: Good.\nInes: Thanks."
    assert speakers(load(text)) == ["Ines", "Karl", "Ines"]


def test_notes_among_other_files_are_no_conversation():
    readme = b"# Tool\n\nIt sorts.\n\nInstall: pip\nLicence: MIT\n\n## Use\n\nRun it.\n"
    imported = load_files([("README.md", readme), ("a.txt", b"Ana: Hi.\nBo: Yo.")])
    assert [scenario.name for scenario in imported.scenarios] == ["a"]


def test_whatsapp_from_ios():
    imported = load_path(CHATS / "whatsapp_ios.txt")
    assert [(str(turn.at), turn.line) for turn in imported.scenarios[0].turns] == [
        ("2026-03-14 09:05:40", "Ines Varga: The seed order closes on Friday."),
        ("2026-03-14 13:15:09", "+44 7700 900123: I can bring the trailer."),
        ("2026-03-14 13:16:30", "mira: I have the shed key.\nIt is on the green ring."),
        ("2026-03-15 08:00:00", "Karl Osk: Thanks, both."),
    ]
    assert imported.receipt.format == "WhatsApp export"
    assert dict(imported.receipt.left_out) == {"notices": 1, "images, audio and files": 1}


@pytest.mark.parametrize(
    "stamp",
    [
        "3/14/26, 1:05\u202fPM -",
        "14/3/26, 1:05 p.\xa0m. -",
        "14/03/2026 13:05 -",
        "14.03.26, 13:05 -",
        "14.03.26, 1:05 nachm. -",
        "14-03-2026 13:05 -",
        "14.3.2026 klo 13.05 -",
        "14/03/26 13.05 -",
        "14/03/2026 à 13:05 -",
        "2026-03-14, 1:05 p.m. -",
        "2026-03-14 13 h 05 -",
        "2026/3/14 下午1:05 -",
        "2026. 3. 14. 오후 1:05 -",
        "١٤\u200f/٣\u200f/٢٠٢٦، ١:٠٥ م -",
        "[14.03.26, 13:05:00]",
        "[3/14/26, 1:05:00 PM]",
        "[2026/03/14 13:05:00]",
        "14/03/2026, 13:05:00:",
    ],
)
def test_whatsapp_in_each_locale(stamp):
    imported = load(f"{stamp} Ines added Karl\n{stamp} mum (new) 💕: id, name, message\nKarl: no")
    (turn,) = imported.scenarios[0].turns
    assert turn.line == "mum (new) 💕: id, name, message\nKarl: no"
    assert turn.at == datetime(2026, 3, 14, 13, 5)


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Karl: <Media omitted>", None),
        ("Karl: <Medien ausgeschlossen>", None),
        ("Karl: <Multimedia omitido>", None),
        ("Karl: null", None),
        ("Karl: This message was deleted", None),
        (f"Karl: {LRM}Dieser Anruf wurde verpasst.", None),
        (f"Karl: {LRM}<attached: 00000012-PHOTO-2026-03-14.jpg>", None),
        (f"Karl: Plan.pdf • {LRM}5 pages {LRM}document omitted", None),
        ('Ines changed the subject from "A" to "Plan: B"', None),
        ("Ines changed the group description to: Seeds", None),
        ("Karl: IMG-20260314-WA0001.jpg (file attached)\nThe shed", "The shed"),
        (f"Karl: The shed {LRM}image omitted", "The shed"),
        (f"Karl: At nine {LRM}<This message was edited>", "At nine"),
        (f"Karl: {LRM}POLL:\nWhen?", "POLL:\nWhen?"),
        ("Karl: Ask @\u2068Ines\u2069", "Ask @Ines"),
        ("Karl: The media omitted that part", "The media omitted that part"),
    ],
)
def test_whatsapps_own_words_are_left_out(written, kept):
    imported = load(f"14/03/2026, 10:04 - Ines: Hi\n14/03/2026, 10:05 - {written}")
    assert lines(imported) == ["Ines: Hi", *([f"Karl: {kept}"] if kept else [])]


def test_a_whatsapp_zip_is_named_after_itself_and_its_attachments_are_no_chats():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        chat = "[14/03/2026, 10:04:00] Ines: Hi\n[14/03/2026, 10:05:00] Karl: "
        archive.writestr("_chat.txt", f"{chat}{LRM}<attached: 00000002-play.txt>")
        archive.writestr("00000002-play.txt", "Romeo: Hi.\nJuliet: Hi.")
    (scenario,) = load_bytes(content.getvalue(), "WhatsApp Chat - Club.zip").scenarios
    assert (scenario.name, len(scenario.turns)) == ("WhatsApp Chat - Club", 1)


@pytest.mark.parametrize(
    ("dates", "first", "warning"),
    [
        (["03/04/26", "03/05/26"], None, "could start with the day or the month"),
        (["26/03/14", "26/03/15"], datetime(2026, 3, 14, 9), "read with the year first"),
        (["02/03/26", "01/04/26"], datetime(2026, 3, 2, 9), "read with the day first"),
        (["03/02/26", "04/01/26"], datetime(2026, 3, 2, 9), "read with the month first"),
    ],
)
def test_an_unclear_date_is_never_guessed_in_silence(dates, first, warning):
    imported = load("\n".join(f"{date}, 09:00 - Ines: Hi" for date in dates))
    assert imported.scenarios[0].turns[0].at == first
    assert warning in imported.receipt.warnings[0]


@pytest.mark.parametrize("stamp", ["14/03/2026, 9:05 CH –", "14/03/2026,  9:05 at night -"])
def test_unknown_words_for_the_part_of_the_day_cost_only_the_hour(stamp):
    _, turn = load(f"14/03/2026, 9:04 am - Ines: Hi\n{stamp} Karl: Yo").scenarios[0].turns
    assert (turn.line, turn.at) == ("Karl: Yo", datetime(2026, 3, 14, 9, 4))


def test_captions_from_teams():
    assert lines(load_path(CHATS / "meeting_teams.vtt")) == [
        "Ines Varga: So the audit starts on the ninth of November.",
        "Osk, Karl: R&D goes first.",
    ]


@pytest.mark.parametrize(
    "cues",
    [
        ["Ines: We ship", "Ines: on Friday.", "Karl's iPhone: Note: fine."],
        ["<v Ines>We ship", "on Friday.</v>\n<v.loud Karl's iPhone>Note: <i>fine</i>."],
        ["Ines\nWe ship", "Ines\non Friday.", "Karl's IPhone\nNote: fine."],
        ["[Ines] We ship", "[Ines] on Friday.", "[Karl's iPhone] Note: fine."],
    ],
)
@pytest.mark.parametrize(("head", "mark"), [("WEBVTT\n\nNOTE by Zoom\n\n", "."), ("", ",")])
def test_each_way_in_which_captions_name_speakers(cues, head, mark):
    blocks = (f"{n}\n00:00:0{n}{mark}000 --> 00:00:0{n}{mark}900\n{c}" for n, c in enumerate(cues))
    found = [line.lower() for line in lines(load(head + "\n\n".join(blocks)))]
    assert found == ["ines: we ship on friday.", "karl's iphone: note: fine."]


def test_captions_without_speakers_or_cues():
    cues = "".join(f"00:0{n}.000 --> 00:0{n}.900\n{text}\n\n" for n, text in enumerate("a.b"))
    imported = load(f"WEBVTT\n\n{cues}")
    assert lines(imported) == ["Speaker: a .", "Speaker: b"]
    assert "name no speakers" in imported.receipt.warnings[0]
    with pytest.raises(MemdashError, match="no conversation was found"):
        load("WEBVTT\n")


def test_a_table_with_wide_gaps_in_a_message_is_text():
    table = "\n".join(f"row{' ' * 180}{n}:x" for n in range(300))
    assert lines(load(f"Ana: Look\n{table}")) == [f"Ana: Look\n{table}"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("slack_status.txt", ["Priya Nair", "Tom Berg"] * 2 + ["Lena Fox"]),
        ("slack_thread.txt", ["Priya Nair", "Tom Berg", "Priya Nair"]),
        ("third_speaker.txt", ["Customer", "Bot", "Maria", "Maria", "Customer", "Maria", "Bot"]),
    ],
)
def test_nobodys_words_go_to_another(name, expected):
    imported = load_path(CHATS / name)
    assert (speakers(imported), imported.receipt.warnings) == (expected, ())
    assert not any("ago" in line or "replies" in line or "_pad" in line for line in lines(imported))


@pytest.mark.parametrize("gap", ["\n", "  "])
@pytest.mark.parametrize("sent", [":palm_tree: 10:06 AM", "🌴  10:06", "APP  10:06", "Just now"])
def test_a_status_or_an_age_may_follow_a_name(gap, sent):
    text = f"Ines Roy{gap}10:04 AM\nHello.\n\nKarl{gap}{sent}\nIt was 2 days ago\n"
    assert lines(load(text)) == ["Ines Roy: Hello.", "Karl: It was 2 days ago"]


@pytest.mark.parametrize("opening", ["Maria: ", "maria - ", "**Maria:** ", "Maria\n", "[Maria] "])
def test_a_speaker_that_was_missed_can_be_named(opening):
    text = f"User: Where is it?\nBot: Wait.\n{opening}Sent.\nMaria said so.\nUser: Thanks."
    assert len(transcript_records(text, Notes())[1]) == 3
    _, records = transcript_records(text, Notes(), ["Maria"])
    turns = [(each.value["speaker"].title(), each.value["text"]) for each in records]
    assert turns[1:3] == [("Bot", "Wait."), ("Maria", "Sent.\nMaria said so.")]


@pytest.mark.parametrize("heading", ["my export", "Here is the log:", "Note: from prod"])
def test_json_under_a_line_of_text_is_placed(heading):
    with pytest.raises(MemdashError, match="line 2: JSON starts here"):
        load(f'{heading}\n[\n  {{"speaker": "Ana", "text": "Hello."}}\n]')
