"""Bringing files in. Only their bytes come from the browser: a visitor never names a path."""

import streamlit as st

from memdash.conversation.receipt import quoted
from memdash.conversation.template import TEMPLATE
from memdash.core import MemdashError
from memdash.importers.load import load_files
from memdash.ui import paste, receipts, state, widgets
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

_ROUND = "uploads read"  # in the widgets' keys, so that they empty once their content is read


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
        # Without a byte order mark, Excel would save it in another encoding.
        fresh_download("A table (CSV)", lambda: TEMPLATE.encode("utf-8-sig"), "template.csv")
    # Under a preview, an earlier import's receipt would look like the paste's.
    with upload if paste.has_draft() else st.container():
        receipts.latest()


def _uploader() -> None:
    done = st.session_state.get(_ROUND, 0)
    left, right = st.columns([7, 2])
    files = left.file_uploader(
        "Agent logs, chat exports (ZIP too), meeting captions or tables. Drop many at once.",
        accept_multiple_files=True,
        key=f"files-{done}",
        help="Claude Code, Codex, ChatGPT, Claude.ai, Slack, WhatsApp, Telegram, Discord and more. "
        "The format is told from the content. Only this browser can see your files.",
    )
    encoding = right.selectbox(
        "Text encoding",
        _ENCODINGS,
        None,
        _ENCODINGS.__getitem__,
        key=f"encoding-{done}",
        placeholder="Detect it",
        help="If the letters came out wrong, undo the upload, choose here and drop the file again.",
    )
    st.caption(
        "For a whole folder, start memdash on it, on the machine that has it: "
        "`memdash open ~/.claude/projects/NAME`"
    )
    if not files:
        return
    try:
        with widgets.progress("Reading") as report:
            contents = [(file.name, file.getvalue()) for file in files]
            imported = load_files(contents, report, encoding=encoding)
        with state.undoable(f"Added {quoted(imported.receipt.file)}"):
            receipts.add(imported)
    except MemdashError as error:
        receipts.notify(str(error), is_error=True)
    st.session_state[_ROUND] = done + 1
    st.rerun()
