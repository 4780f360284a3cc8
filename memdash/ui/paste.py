"""A pasted conversation, shown as it was read before it is added."""

from collections import Counter
from dataclasses import replace

import streamlit as st

from memdash.conversation.receipt import Imported, quoted, spoken_turns
from memdash.conversation.speakers import with_speakers
from memdash.core import MemdashError
from memdash.english.counts import counted
from memdash.importers.load import load_bytes
from memdash.ui import receipts, state, transcript, widgets

_EXAMPLE = "Ines: The launch venue is now Mill House.\nKarl: Mill House seats 140 guests."
_TURNS_SHOWN = 12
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
    try:
        imported = _read(text, name.strip() or _NAME.default)
    except MemdashError as error:
        st.error(widgets.escape(str(error)), icon=":material/error:")
        return
    left, right = st.columns([2, 3], gap="medium")
    with left:
        corrected = _with_corrections(imported)
    if not corrected:
        right.info("Tick at least one speaker.", icon=":material/info:")
        return
    with right:
        transcript.transcript(corrected.scenarios[0], 1, _TURNS_SHOWN, is_preview=True)
    receipts.show(corrected.receipt, added=False)
    # A click that also sends a changed text must not add it unseen, so the key follows the text.
    if buttons.button("Add", type="primary", key=f"add-{widgets.fingerprint(text)}") and state.once(
        "paste"
    ):
        with state.undoable(f"Added {quoted(corrected.receipt.file)}"):
            receipts.add(corrected)
            _TEXT.clear()
        st.rerun()


def _read(text: str, name: str) -> Imported:
    """Read once for each text, however many ticks follow."""
    if st.session_state.get("paste read", (None,))[0] != (text, name):
        data = text.encode("utf-8", "replace")
        imported = load_bytes(data, f"{name.replace('/', '-')}.txt", encoding="utf-8")
        named = replace(imported, receipt=replace(imported.receipt, file=name))
        st.session_state["paste read"] = (text, name), named
    result: Imported = st.session_state["paste read"][1]
    return result


def _with_corrections(imported: Imported) -> Imported | None:
    """Draws the speakers to untick or merge. None if no turn is left."""
    counts = Counter(turn.speaker for each in imported.scenarios for turn in each.turns)
    rarest = set(sorted(counts, key=counts.__getitem__)[:_SPEAKERS_SHOWN])
    st.caption("Untick what is no speaker: its lines then join the turn before.")
    same_as, unticked = {}, []
    with st.container(height=290 if len(rarest) > 5 else "content", border=False):
        for name in filter(rarest.__contains__, counts):
            tick, merge = st.columns(2, vertical_alignment="center")
            text = f"{widgets.escape(name)} ({counted(counts[name], 'turn')})"
            if not tick.checkbox(text, True, key=f"speaker-{name}"):
                unticked.append(name)
            other = merge.selectbox(
                f"{widgets.escape(name)} is the same person as",
                [each for each in counts if each != name],
                None,
                key=f"same-{name}",
                placeholder="Merge into…",
                disabled=name in unticked or len(counts) < 2,
                label_visibility="collapsed",
            )
            if other and name not in unticked:
                same_as[name] = other
    if not (same_as or unticked):
        return imported
    changed = (with_speakers(each, same_as, unticked) for each in imported.scenarios)
    if not (scenarios := tuple(each for each in changed if each.turns)):
        return None
    done = [f"You merged {quoted(name)} into {quoted(other)}." for name, other in same_as.items()]
    done += [f"You unticked {quoted(name)} as a speaker." for name in unticked]
    corrected = set(map(quoted, [*same_as, *unticked]))
    open_doubts = (w for w in imported.receipt.warnings if not any(n in w for n in corrected))
    receipt = replace(
        imported.receipt,
        conversations=len(scenarios),
        turns=spoken_turns(scenarios),
        warnings=(*open_doubts, " ".join(done)),
    )
    return Imported(scenarios, receipt)
