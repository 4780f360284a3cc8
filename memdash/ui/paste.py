"""A pasted conversation, shown as it was read before it is added."""

import json
from collections import Counter
from dataclasses import replace
from typing import Any

import streamlit as st

from memdash.conversation.receipt import Imported, Notes, quoted, spoken_turns
from memdash.conversation.speakers import without_speakers
from memdash.core import MemdashError
from memdash.english.counts import counted
from memdash.importers.load import load_bytes
from memdash.importers.syntax.transcript.read import transcript_records
from memdash.ui import receipts, state, transcript, widgets

_EXAMPLE = "Ines: The launch venue is now Mill House.\nKarl: Mill House seats 140 guests."
_TURNS_SHOWN = 12
_SAME_PASTE = 80  # characters; a text that still opens with them keeps its corrections
_SPEAKERS_SHOWN = 30  # the rarest, as those are the likeliest to be mistakes

_TEXT: state.Kept[str] = state.Kept("pasted text", str, "", lasting=True)
_NAME: state.Kept[str] = state.Kept("pasted name", str, "Pasted conversation", lasting=True)


def has_draft() -> bool:
    return bool(_TEXT.get())


def editor() -> None:
    text = st.text_area(
        "A transcript, or any other text format", placeholder=_EXAMPLE, **_TEXT.widget()
    )
    buttons = st.container(horizontal=True, vertical_alignment="bottom")
    name = buttons.text_input("Name", _NAME.default, width=300, **_NAME.widget())
    # Leaving the text box is what sends its text, so the button has nothing more to do.
    buttons.button("Preview", type="secondary" if text.strip() else "primary")
    if not text.strip():
        return
    add, discard = buttons.empty(), buttons.button("Discard", type="tertiary")
    draft = _Corrections(widgets.fingerprint(text.strip()[:_SAME_PASTE]))
    left, right = st.columns([2, 3], gap="medium")
    speakers = left.container()
    missed = left.text_input(
        "A speaker that was missed",
        placeholder="Their name. For several: Maria; Tom Berg",
        help="Each line that opens with this name starts a turn.",
        **draft.missed.widget(),
    )
    corrected = None
    try:
        imported = _read(text, name.strip() or _NAME.default, missed)
        with speakers:
            corrected = _with_corrections(imported, draft)
    except MemdashError as error:
        speakers.error(widgets.escape(str(error)), icon=":material/error:")
    if corrected:
        with right:
            transcript.transcript(corrected.scenarios[0], 1, _TURNS_SHOWN, is_preview=True)
        receipts.show(corrected.receipt, added=False)
        # A click that also sends a changed text must not add it unseen, so the key follows it.
        key = f"add-{widgets.fingerprint((text, missed))}"
        if add.button("Add", type="primary", key=key) and state.once("paste"):
            with state.undoable(f"Added {quoted(corrected.receipt.file)}"):
                receipts.add(corrected)
                draft.clear()
            st.rerun()
    if discard:
        draft.clear()
        st.rerun()


class _Corrections:
    """The drafts of what the visitor has corrected in one paste."""

    def __init__(self, paste: str) -> None:
        self._paste = paste
        self._drafts: list[state.Kept[Any]] = [_TEXT]
        self.missed = self.part("missed speakers", str, "")

    def part(self, name: str, kind: Any, default: Any) -> state.Kept[Any]:
        self._drafts.append(state.Kept(f"{name}@{self._paste}", kind, default))
        return self._drafts[-1]

    def clear(self) -> None:
        for each in self._drafts:
            each.clear()


def _read(text: str, name: str, missed: str) -> Imported:
    file = f"{name.replace('/', '-')}.txt"
    if names := [each.strip() for each in missed.split(";") if each.strip()]:
        imported = _with_speakers_named(text, file, names)
    else:
        imported = load_bytes(text.encode("utf-8", "replace"), file, encoding="utf-8")
    return replace(imported, receipt=replace(imported.receipt, file=name))


def _with_speakers_named(text: str, file: str, names: list[str]) -> Imported:
    notes = Notes()
    kind, records = transcript_records(text, notes, names)
    found = {record.value["speaker"].casefold() for record in records}
    if absent := [name for name in names if name.casefold() not in found]:
        raise MemdashError(f"No line opens with {quoted(absent[0])}. Spell it as the text does.")
    turns = json.dumps([record.value for record in records], default=str)
    scenarios = load_bytes(turns.encode(), file).scenarios
    return Imported(scenarios, notes.receipt(file, kind, scenarios))


def _with_corrections(imported: Imported, draft: _Corrections) -> Imported:
    """Draws the speakers to untick."""
    counts = Counter(turn.speaker for each in imported.scenarios for turn in each.turns)
    rarest = set(sorted(counts, key=counts.__getitem__)[:_SPEAKERS_SHOWN])
    st.caption("Untick what is no speaker: its lines then join the turn before.")
    unticked = []
    with st.container(height=290 if len(rarest) > 5 else "content", border=False):
        for name in filter(rarest.__contains__, counts):
            text = f"{widgets.escape(name)} ({counted(counts[name], 'turn')})"
            if not st.checkbox(text, **draft.part(f"speaker {name}", bool, True).widget()):
                unticked.append(name)
    if not unticked:
        return imported
    changed = (without_speakers(each, unticked) for each in imported.scenarios)
    if not (scenarios := tuple(each for each in changed if each.turns)):
        raise MemdashError("Tick at least one speaker.")
    done = [f"You unticked {quoted(name)} as a speaker." for name in unticked]
    corrected = set(map(quoted, unticked))
    open_doubts = (w for w in imported.receipt.warnings if not any(n in w for n in corrected))
    receipt = replace(
        imported.receipt,
        conversations=len(scenarios),
        turns=spoken_turns(scenarios),
        warnings=(*open_doubts, " ".join(done)),
    )
    return Imported(scenarios, receipt)
