"""Bring conversations in, manage them, and read them."""

import streamlit as st

from memdash.scenario.join import joined
from memdash.scenario.receipt import counted
from memdash.ui import state, transcript, uploads, widgets

own, selected = state.own_scenarios(), state.selected_scenarios()
turns = counted(sum(len(scenario.turns) for scenario in selected), "turn")
questions = sum(len(scenario.queries) for scenario in selected)
widgets.finding(
    f"Comparing on {counted(len(selected), 'conversation')}: "
    f"{turns} and {counted(questions, 'question')}.",
    "" if own else "These are the bundled ones. Bring your own, and every page switches to it.",
)
uploads.sources()
uploads.receipts()

if uploads.export_is_waiting():
    uploads.choose_from_export()
elif own:
    with st.container(horizontal=True):
        if st.button("See the comparison", type="primary" if questions else "secondary"):
            st.switch_page("pages/overview.py")
        if st.button("Add questions to score it", type="secondary" if questions else "primary"):
            st.switch_page("pages/ask.py")

    widgets.section("Your conversations")
    buttons = st.container(horizontal=True)
    ticked = uploads.tick_conversations(own, f"own-{hash(tuple(each.name for each in own))}")
    chosen = ticked or own
    which = f"the {len(ticked):,} ticked" if ticked else "all"
    with buttons:
        if st.button(f"Compare on {which}", key="compare-own"):
            state.select_scenarios(scenario.name for scenario in chosen)
        if st.button(
            f"Join {which} in time order",
            key="join-own",
            disabled=len(chosen) < 2,
            help="One long conversation, with every turn and test, takes their place.",
        ):
            whole = joined(chosen, f"{len(chosen)} conversations joined")
            for scenario in chosen:
                state.remove_scenario(scenario.name)
            state.add_scenarios([whole])
            uploads.clear_receipts()
        transcript.download(chosen, f"Download {which}", "download-own")
        with st.popover(f"Remove {which}"):
            st.caption("Questions that you added go too, unless you download them first.")
            if st.button(f"Remove {counted(len(chosen), 'conversation')}", key="remove-own"):
                for scenario in chosen:
                    state.remove_scenario(scenario.name)
                uploads.clear_receipts()

widgets.section("Transcript")
left, middle, right = st.columns([5, 2, 2], vertical_alignment="bottom")
with left:
    shown = widgets.pick_scenario(selected)
first = middle.number_input("From turn", 1, len(shown.entries), key=f"from-{shown.digest}")
with right:
    transcript.download([shown], "Scenario file", "download-shown")
if shown.description:
    st.caption(widgets.escape(shown.description))
transcript.transcript(shown, first)
