"""A visitor's conversations, for tests that run the dashboard without a browser."""


def own(app):
    """The visitor's own conversations, by name."""
    return app.session_state["memdash-tab"].workspace.conversations()


def bring(app, scenario):
    """Add and select a conversation, as an upload would. It shows on the next run."""
    tab = app.session_state["memdash-tab"]
    tab.workspace.add(scenario, scenario.digest)
    tab.next_values["conversations"] = [scenario.name]
