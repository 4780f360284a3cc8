"""Review a log's tests, or ask anything at any turn and make it a test."""

import streamlit as st

from memdash.english.counts import counted
from memdash.questions.suggest import without_probes
from memdash.sweep.compare import ask as ask_memories
from memdash.ui import contexts, state, transcript, widgets
from memdash.ui.cache import cached
from memdash.ui.labelling import asking, changes, drafts, editing, hindsight, suggestions
from memdash.ui.labelling.asking import ASK, EDIT, HINDSIGHT, SUGGESTED

drafts.record_edits()
headline = st.container()
selected, spec = state.selected_scenarios(), state.current_spec()
if state.opened_run():
    selected = tuple(map(without_probes, selected))
left, right = st.columns([5, 4], vertical_alignment="bottom")
with left:
    scenario = widgets.pick_scenario(selected)
with right, st.container(horizontal=True, horizontal_alignment="right"):
    if changes.was_just_changed(scenario) and st.button("See the comparison", type="primary"):
        changes.forget_change()
        st.switch_page("pages/overview.py")
    transcript.download([scenario], "Scenario file", "download-labelled")

parts = [counted(len(scenario.turns), "turn"), hindsight.summary(scenario)]
if scenario.queries or not parts[-1]:
    parts.append(counted(len(scenario.queries), "question"))
*first, final = filter(None, parts)
sentence = f"This conversation has {', '.join(first)} and {final}."
# A conversation with no questions opens on the best way to get some, and stays where it is put.
opening = ASK if scenario.queries else HINDSIGHT if hindsight.tests_of(scenario) else SUGGESTED
st.session_state.setdefault("ask-tab", asking.TAB.of(scenario).get() or opening)
logged, ask, suggested, table = st.tabs(
    [HINDSIGHT, ASK, SUGGESTED, EDIT], key="ask-tab", on_change="rerun"
)
asking.TAB.of(scenario).set(st.session_state["ask-tab"])


def first_question() -> str:
    examples = scenario.queries or suggestions.suggestions_for(scenario)
    return examples[0].text if examples else ""


with ask:
    # The example is chosen once, or saving a test could put another in the box.
    example = st.session_state.setdefault(
        f"example-{state.conversation_id(scenario)}", first_question()
    )
    draft = asking.Draft(scenario)
    question, turn = asking.ask(draft, example)
    if question and ask.open:
        outcomes = cached(
            ("ask", spec, scenario.digest, question, turn),
            lambda _: ask_memories(scenario, question, spec, turn),
            "Asking each memory",
        )
        fewest, most = min(o.tokens for o in outcomes), max(o.tokens for o in outcomes)
        tokens = f"from {fewest:,} to {most:,}" if fewest < most else f"{most:,}"
        sentence = f"Asked after turn {turn:,}, this question takes {tokens} tokens."
        contexts.side_by_side(outcomes, spec)
        widgets.section("Make it a test", "A test is scored on every page, for every memory.")
        asking.make_test(draft, question, turn)
    elif not question:
        st.info("Type a question to see what each memory would send with it.")

if logged.open:
    with logged:
        hindsight.review(scenario)
if suggested.open:
    with suggested:
        suggestions.review(scenario, selected)
if table.open:
    with table:
        editing.edit_tests(scenario)
with headline:
    widgets.finding(sentence)
