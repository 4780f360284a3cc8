"""Start the dashboard's server in this process."""

import runpy
import socket
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from typer import Option

from memdash.cli.flags import Flags
from memdash.core import MemdashError
from memdash.paths import app_folder

LOOPBACK = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)
_THREAD_TURN_SECONDS = 0.0005
_EVERY_INTERFACE = {"0.0.0.0": LOOPBACK, "::": "::1"}


@dataclass(frozen=True)
class ServerFlags:
    port: Annotated[
        int | None, Option(min=1, max=65535, help="By default, the first free one from 8501.")
    ] = None
    host: Annotated[
        str, Option(help="The address to listen on. 0.0.0.0 lets other machines in.")
    ] = LOOPBACK
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the URL.")] = False

    @property
    def is_shared(self) -> bool:
        """Whether other machines can reach the server."""
        return self.host not in (LOOPBACK, "localhost", "::1")


Server = Annotated[ServerFlags, Flags.of(ServerFlags)]


def serve(server: ServerFlags, printed: str = "", opened: str = "") -> None:
    """Serve until interrupted. `printed` and `opened` end the URLs that are so named."""
    host, port = server.host, _free_port(server.host, server.port)
    arguments = ["run", str(app_folder() / "app.py"), f"--server.address={host}"]
    arguments += [f"--server.port={port}", "--server.headless=true"]
    # Streamlit's own greeting asks an outside service for this machine's address.
    arguments.append("--logger.hideWelcomeMessage=true")
    if host not in (LOOPBACK, "localhost"):
        # Others may know this machine by any name.
        arguments.append("--server.allowedHosts=*")
    if server.is_shared:
        print(
            f"Anyone who can reach {host} can use this dashboard and read its saved runs.",
            file=sys.stderr,
        )

    address = (_EVERY_INTERFACE.get(host, host), port)
    threading.Thread(
        target=_greet, args=(address, printed, None if server.no_browser else opened), daemon=True
    ).start()
    # Each piece of a file that is served waits its turn behind any page that is computing.
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    sys.argv = ["streamlit", *arguments]
    runpy.run_module("streamlit", run_name="__main__")


def _free_port(host: str, wanted: int | None) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    reason = ""
    for port in _USUAL_PORTS if wanted is None else (wanted,):
        try:
            with socket.create_server((host, port), family=family):
                return port
        except OSError as error:
            reason = (error.strerror or str(error)).partition(" (")[0]
    raise MemdashError(
        f"Cannot listen on {host}, port {wanted or _USUAL_PORTS[0]}: {reason}. "
        "Choose another --port or --host."
    )


def _greet(address: tuple[str, int], printed: str, opened: str | None) -> None:
    while True:
        with suppress(OSError), socket.create_connection(address, timeout=1):
            break
        time.sleep(0.05)
    host, port = address
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    print(f"memdash is at {url}{printed} (Ctrl+C stops it)", flush=True)
    if opened is not None:
        threading.Thread(target=webbrowser.open, args=(url + opened,), daemon=True).start()
