"""Opening an address in the user's web browser."""

import os
import sys
import threading
import webbrowser
from collections.abc import Callable


def has_display() -> bool:
    """Tell whether a graphical browser can start. Without one, Python would start a text browser."""
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    return named or sys.platform in ("darwin", "win32")


def launch_browser(url: str, failed: Callable[[], None] = lambda: None) -> bool:
    """Start the user's web browser, which may not return until it is closed. False if it fails at once."""
    refused = threading.Event()

    def run() -> None:
        if not webbrowser.open(url):
            refused.set()
            failed()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(1)
    return not refused.is_set()
