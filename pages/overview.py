"""The finding, and the figures behind it."""

from memdash.ui import state, widgets

widgets.finding(f"{len(state.selected_scenarios())} conversations are selected.")
