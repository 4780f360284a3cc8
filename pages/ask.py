"""Ask anything at any turn, see what each memory would send, and make it a test."""

import streamlit as st

from memdash import api
from memdash.scenario.receipt import counted
from memdash.ui import contexts, labelling, state, transcript, widgets
from memdash.ui.cache import cached

headline = st.container()
selected, spec = state.selected_scenarios(), state.current_spec()
left, right = st.columns([7, 2], vertical_alignment="bottom")
with left:
    scenario = widgets.pick_scenario(selected)
with right:
    transcript.download([scenario], "Scenario file", "download-labelled")
labelling.notice(scenario)

tests = counted(len(scenario.queries), "question")
sentence = f"This conversation has {counted(len(scenario.turns), 'turn')} and {tests}."
# A conversation opens on its suggestions if it has no questions, and stays where it is put.
st.session_state.setdefault("ask-tab", "Ask" if scenario.queries else "Suggested questions")
ask, suggestions, table = st.tabs(
    ["Ask", "Suggested questions", "Edit tests"], key="ask-tab", on_change="rerun"
)

with ask:
    examples = scenario.queries or labelling.suggestions_for(scenario)
    left, right = st.columns([7, 2])
    question = left.text_input(
        "Question", examples[0].text if examples else "", key=f"question-{scenario.name}"
    ).strip()
    last = len(scenario.entries)
    turn = right.number_input("Ask after turn", 1, last, last, key=f"after-{scenario.digest}")
    if question and ask.open:
        outcomes = cached(
            ("ask", spec, scenario.digest, question, turn),
            lambda _: api.ask(scenario, question, spec, turn),
            "Asking each memory",
        )
        fewest, most = min(o.tokens for o in outcomes), max(o.tokens for o in outcomes)
        tokens = f"from {fewest:,} to {most:,}" if fewest < most else f"{most:,}"
        sentence = f"Asked after turn {turn:,}, this question takes {tokens} tokens."
        contexts.side_by_side(outcomes, spec)
        widgets.section("Make it a test", "A test is scored on every page, for every memory.")
        labelling.make_test(scenario, question, turn)
    elif not question:
        st.info("Type a question to see what each memory would send with it.")

if suggestions.open:
    with suggestions:
        labelling.review_suggestions(scenario, selected)
if table.open:
    with table:
        labelling.edit_tests(scenario)
with headline:
    widgets.finding(sentence)
