"""The Decide page's controls, its chart and what stands below it."""

import html
from collections.abc import Sequence

import streamlit as st

from memdash.conversation.model import Scenario
from memdash.cost.pricing import Pricing
from memdash.cost.senders import BASELINE
from memdash.decision.rule import Constraints, Decision, default_accuracy
from memdash.decision.specimen import shown_point, specimen_of
from memdash.replay.spec import SetUp
from memdash.report.decision import words
from memdash.report.decision.adoption import adoption
from memdash.report.decision.chart import accuracy_against_cost
from memdash.report.decision.losses import Loss, losses_of
from memdash.report.decision.side_by_side import side_by_side
from memdash.scoring.summary import MEASURES
from memdash.sweep.results import LOGGED
from memdash.ui import choices, state, widgets
from memdash.ui.cache import cached

_CLICKS = "set-ups opened"


def ask_constraints(scenarios: Sequence[Scenario]) -> Constraints:
    usual = default_accuracy(scenarios, state.current_spec())
    least = st.number_input(
        "Minimum accuracy (%)",
        0.0,
        100.0,
        usual,
        5.0,
        "%g",
        help="The lower end of a set-up's 95% interval must reach this, since the best of so many "
        "scores is partly luck.",
        **choices.MIN_ACCURACY.widget(instead=usual),
    )
    most = st.number_input(
        "Maximum cost (USD a month)",
        0.0,
        choices.LARGEST_COST,
        None,
        100.0,
        "%g",
        placeholder="No limit",
        **choices.MAX_COST.widget(),
    )
    measure = "evidence"
    if any(query.ground_truth for scenario in scenarios for query in scenario.queries):
        measure = st.radio(
            "Accuracy means",
            list(MEASURES),
            format_func=MEASURES.__getitem__,
            help="**Evidence found**: all that a question needs reached the prompt.\n\n"
            "**Answered**: the shared reader then got it right, too. Trying that takes longer.",
            **choices.MEASURE.widget(),
        )
    return Constraints(least, measure, most)


def ask_for_text() -> bool:
    """Whether the memo may quote the conversations."""
    return not st.toggle(
        "Leave the text out",
        help="No turn, question, answer, value, speaker or entity's name goes into the file.",
        **choices.NO_TEXT.widget(),
    )


def chart(decision: Decision) -> None:
    """Every point. A click opens that set-up on every page."""
    if not (decision.tests and decision.candidates):
        return
    # A new key after each click, or the selection would be there to act on at every rerun.
    key = f"set-ups {st.session_state.get(_CLICKS, 0)}"
    opens = not decision.among_settings  # no other page can show a setting
    if clicked := widgets.chart(accuracy_against_cost(decision), key, clickable=opens):
        memory, budget = clicked[0][0], clicked[0][1]
        _open(SetUp(memory, budget and int(budget)), decision)
    if not opens:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if choice := decision.choice:
            name = widgets.escape(words.name_of(choice, decision))
            if st.button(f"Open {name}", "open-choice"):
                _open(choice.set_up, decision)
        st.caption("Click a point to open that memory and budget on every page.", width="stretch")


def details(decision: Decision, pricing: Pricing) -> None:
    widgets.section(
        "What you can change" if decision.among_settings else "The leading set-ups",
        f"The download has all {words.scope(decision)}. A saving is on what you run today.",
    )
    widgets.table(words.point_rows(words.telling_points(decision), decision))
    widgets.download_csv([decision.figures(point) for point in decision.points], "set-ups.csv")
    if steps := adoption(decision, pricing):
        widgets.section("How to adopt it")
    for step in steps:
        st.markdown(widgets.escape(step.explanation))
        if step.code:
            widgets.code(step.code, None if decision.among_settings else "python", wrap_lines=True)
    _show_request(decision, pricing)
    if losses := losses_of(decision):
        widgets.section(losses.title)
        st.markdown(widgets.escape(losses.finding))
        widgets.card_grid([_card(loss) for loss in losses.examples])


def _show_request(decision: Decision, pricing: Pricing) -> None:
    sweep, point = decision.sweep, shown_point(decision)
    settings = point and point.set_up, sweep.spec, pricing.agents, decision.constraints.measure
    key = ("specimen", settings, *(each.digest for each in sweep.scenarios))
    if specimen := cached(
        key, lambda _: specimen_of(decision, pricing.agents), "Replaying one step"
    ):
        shown = side_by_side(specimen, decision)
        widgets.section(shown.title)
        st.markdown(widgets.escape(shown.finding))
        st.html(shown.html)


def _open(set_up: SetUp, decision: Decision) -> None:
    state.use_setup(BASELINE if set_up == LOGGED else set_up.memory, set_up.budget)
    st.session_state[_CLICKS] = st.session_state.get(_CLICKS, 0) + 1
    point = next(each for each in decision.points if each.set_up == set_up)
    name = widgets.escape(words.name_of(point, decision))
    st.toast(f"Every page now shows **{name}**.", duration="long")
    st.rerun()


def _card(loss: Loss) -> str:
    sources = "".join(
        f'<div class="md-line md-stale">Turn {turn:,}, {html.escape(line)}</div>'
        for turn, line in loss.sources
    )
    return f"<b>{html.escape(loss.place)}</b><p>{html.escape(loss.what)}</p>{sources}"
