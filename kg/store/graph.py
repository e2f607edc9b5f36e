"""Opening the graph that the environment or the workspace names."""

import os
from pathlib import Path

from affkg.kg.database.graph import Graph
from affkg.kg.server.local import USERNAME, LocalServer
from affkg.kg.server.web import lacks_guide
from affkg.progress import Progress, no_progress
from affkg.settings import external_uri


def connect(workspace: Path | None = None, progress: Progress = no_progress) -> Graph:
    """Connect to the server of `NEO4J_URI`, or else to the workspace's own, starting it if need be.

    Given a `workspace`, connect to that one's server, whatever the environment says.
    """
    if workspace is None and (uri := external_uri()):
        password = os.environ.get("NEO4J_PASSWORD")
        auth = (os.environ.get("NEO4J_USERNAME") or USERNAME, password) if password else None
        return Graph(uri, auth, os.environ.get("NEO4J_DATABASE") or None)
    server = LocalServer(workspace)
    running = server.start(progress)
    if lacks_guide(server.home):
        from affkg.kg.browser.guide import write_guide

        write_guide(server.home)
    return Graph(running.uri, (USERNAME, server.password()), "neo4j", server=server)
