"""A visitor's conversations, for tests that run the dashboard without a browser."""

import json


def own(app):
    """The visitor's own conversations, by name."""
    return app.session_state["memdash-tab"].workspace.conversations()


def bring(app, scenario):
    """Add and select a conversation, as an upload would. It shows on the next run."""
    tab = app.session_state["memdash-tab"]
    tab.workspace.add(scenario, scenario.digest)
    tab.view = {**tab.view, "selection": json.dumps([scenario.name])}


def widget(app, name):
    """The widget that draws a value now. Its key changes when something else sets the value."""
    return app.get_by_key(app.session_state["memdash-tab"].widgets[name].widget_key)
