"""Bringing files in. Only their bytes come from the browser: a visitor never names a path."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Receipt, quoted
from memdash.conversation.templates import TEMPLATES
from memdash.core import MemdashError
from memdash.importers.load import load_files
from memdash.ui import imports, paste, receipts, state, widgets
from memdash.ui.fresh_download import fresh_download

_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (cp1252)",
    "mac_roman": "Western European, old Mac",
    "cp1250": "Central European (cp1250)",
    "cp1257": "Baltic (cp1257)",
    "cp1251": "Cyrillic (cp1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (cp1253)",
    "cp1254": "Turkish (cp1254)",
    "cp1255": "Hebrew (cp1255)",
    "cp1256": "Arabic (cp1256)",
    "cp874": "Thai (cp874)",
    "cp932": "Japanese (Shift JIS)",
    "euc_jp": "Japanese (EUC-JP)",
    "gb18030": "Chinese, simplified (GB18030)",
    "big5": "Chinese, traditional (Big5)",
    "cp949": "Korean (cp949)",
}

Files = Sequence[tuple[str, bytes]]


@dataclass
class _Inbox:
    round: int = 0  # in the widgets' keys, so that they empty once their content is read
    # The last upload and what it added, while its encoding may need another try.
    files: Files = ()
    added: tuple[Scenario, ...] = ()
    receipt: Receipt | None = None


def sources() -> None:
    """The ways in, as tabs, and what came of the last one used."""
    first = st.session_state.setdefault("first source", "Paste" if paste.has_draft() else "Upload")
    upload, pasted, templates = st.tabs(["Upload", "Paste", "Start from a template"], default=first)
    with upload:
        _uploader()
    with pasted:
        paste.editor()
    with templates:
        st.caption("A turn needs only a speaker and a text. The other fields make it a test.")
        with st.container(horizontal=True):
            for label, (file_name, content) in TEMPLATES.items():
                fresh_download(label, content, file_name)
    # Under a preview, an earlier import's receipt would look like the paste's.
    with upload if paste.has_draft() else st.container():
        receipts.latest()
        _offer_another_encoding()


def _inbox() -> _Inbox:
    inbox: _Inbox = st.session_state.setdefault("inbox", _Inbox())
    return inbox


def _uploader() -> None:
    inbox = _inbox()
    left, right = st.columns([7, 2])
    files = left.file_uploader(
        "Agent logs, chat exports (ZIP too), meeting captions or tables. Drop many at once.",
        accept_multiple_files=True,
        key=f"files-{inbox.round}",
        help="Claude Code, Codex, ChatGPT, Claude.ai, Slack, WhatsApp, Telegram, Discord and more. "
        "The format is told from the content. Only this browser can see your files.",
    )
    with right:
        encoding = _encoding_picker("Text encoding", f"encoding-{inbox.round}", "Detect it")
    st.caption(
        "For a whole folder, start memdash on it, on the machine that has it: "
        "`memdash open ~/.claude/projects/NAME`"
    )
    if files:
        _read([(file.name, file.getvalue()) for file in files], encoding)
        st.rerun()


def _offer_another_encoding() -> None:
    inbox, records = _inbox(), imports.current()
    # The receipt on screen may be that of a paste, or of another tab's upload.
    if not (inbox.files and records and records[-1].receipt == inbox.receipt):
        return
    used = records[-1].receipt.encoding or ""
    key = f"other-encoding-{inbox.round}"
    with st.container(width=360):
        encoding = _encoding_picker("Wrong letters? Read it again as", key, _ENCODINGS.get(used))
    if encoding:
        _read(inbox.files, encoding, in_place_of=records[-1])
        st.rerun()


def _encoding_picker(text: str, key: str, placeholder: str | None) -> str | None:
    return st.selectbox(
        text, _ENCODINGS, None, _ENCODINGS.__getitem__, key=key, placeholder=placeholder
    )


def _read(files: Files, encoding: str | None, in_place_of: imports.Import | None = None) -> None:
    inbox = _inbox()
    try:
        with widgets.progress("Reading") as report:
            imported = load_files(files, report, encoding=encoding)
        with state.undoable(f"Added {quoted(imported.receipt.file)}"):
            if in_place_of:  # any that the visitor has labelled since stay
                in_place_of.leave_waiting(())
                imports.remove(each.name for each in inbox.added if each in state.own_scenarios())
            inbox.added = receipts.add(imported)
        inbox.files = files if imported.receipt.encoding else ()
        inbox.receipt = imported.receipt
    except MemdashError as error:
        receipts.notify(str(error), is_error=True)
    inbox.round += 1
