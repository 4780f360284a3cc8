"""The graph on its page, and what the visitor does in it: the slider, a card, a strike."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from memdash.report.graph.answer import Answer
from memdash.report.graph.drawing import Picture
from memdash.studies.graph_history import GraphHistory
from memdash.ui import secrets
from memdash.ui.graph.canvas import graph_canvas, new_view
from memdash.ui.graph.controls import CARD, ENTITY, HIDE_SUPERSEDED, TURN, chosen_turn
from memdash.ui.graph.corrections import strike
from memdash.ui.graph.source import GraphSource
from memdash.ui.kept import write_link

_ON_SCREEN = "graph_on_screen"  # the entities last drawn, by which a report names its card


@dataclass(frozen=True)
class Stage:
    source: GraphSource
    answer: Answer | None
    focus: str | None
    picture: Picture
    # Kept up to date in place, since the download beside the graph is not drawn again with it.
    scene: dict[str, Any] = field(default_factory=dict)

    @property
    def history(self) -> GraphHistory:
        """The history whose facts the picture numbers."""
        return self.answer.history if self.answer else self.source.history()


def take_view() -> None:
    """Keeps what the visitor has done in the graph since the last run."""
    if view := new_view():
        cards = dict(enumerate(st.session_state.get(_ON_SCREEN, ())))
        if "turn" in view:
            TURN.set(view["turn"])
        if "hideSuperseded" in view:
            HIDE_SUPERSEDED.set(view["hideSuperseded"])
        if "card" in view:
            CARD.set(cards.get(view["card"]))


@secrets.fragment
def show(stage: Stage) -> None:
    """A fragment, so that a step of the slider redraws nothing else."""
    take_view()
    source, scene, entities = stage.source, stage.scene, stage.picture.entities
    ids = {name: number for number, name in enumerate(entities)}
    scene.update(
        turn=chosen_turn(source.scenario, stage.answer.query if stage.answer else None),
        hideSuperseded=HIDE_SUPERSEDED.get(),
        card=ids.get(CARD.get(ids) or ""),
        focus=ids.get(stage.focus or ""),
    )
    st.session_state[_ON_SCREEN] = entities
    write_link()
    asked = graph_canvas(stage.picture.drawing, scene | {"correctable": not source.labelled})
    history = stage.history
    if (node := asked.get("centre")) is not None and node in range(len(entities)):
        ENTITY.set(entities[node])
    if (change := asked.get("change")) is not None and change in range(-len(history.changes), 0):
        ENTITY.set(history.changes[change].subject)
    if (struck := asked.get("strike")) is not None and struck in range(len(history.facts)):
        strike(source.scenario, history.facts[struck])
    if asked or source.until not in (None, scene["turn"]):
        st.rerun()
