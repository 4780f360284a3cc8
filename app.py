"""The dashboard: navigation and the shared sidebar. Start it with `memdash`."""

import streamlit as st
from starlette.middleware import Middleware

from memdash.ui import warm_up
from memdash.ui.cookies import CookieMiddleware

# Each page's file, which is also its URL, and its title. The first group is one click away.
# No icons: Streamlit would fetch the open page's icon from Google for the browser's tab.
NAVIGATION = {
    "": {
        "overview": "Overview",
        "queries": "Queries",
        "graph": "Graph",
        "scaling": "Scaling",
        "cost": "Cost",
        "memo": "Decide",
        "scenarios": "Your data",
    },
    "More": {
        "ask": "Ask and label",
        "runs": "Saved runs",
        "stress": "Stress",
        "inside": "Inside each memory",
        "position": "Position",
    },
}


def main() -> None:
    pages = {
        group: [st.Page(f"pages/{name}.py", title=title) for name, title in members.items()]
        for group, members in NAVIGATION.items()
    }
    page = st.navigation(pages, position="top")
    warm_up.load(is_overview=not page.url_path)
    from memdash.ui import frame, rerun, sidebar

    frame.draw(page.title)
    with rerun.of_page(page.url_path or "overview"):
        sidebar.draw()
        page.run()


# As a plain script, a deep link on a cold server would run its page without this file.
app = st.App(main, middleware=[Middleware(CookieMiddleware)])

if __name__ == "__main__":  # Streamlit's AppTest runs the file as a script
    main()
