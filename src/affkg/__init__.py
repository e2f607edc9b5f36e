"""RGB-D recordings of people handling things, as an affordance graph in Neo4j.

    with affkg.connect() as kb:
        kb.ingest("bin.bag")
        kb.query("objects", affordance="can-contain")

Each name is loaded when it is first used, so that this import costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from affkg.activity import Activity
    from affkg.agents.options import AgentOptions
    from affkg.agents.server import serve_mcp
    from affkg.api.demo import run_demo
    from affkg.api.knowledge_base import KnowledgeBase, connect
    from affkg.api.standalone import download, extract, inspect
    from affkg.errors import AffkgError
    from affkg.ingest.options import ExtractOptions
    from affkg.ingest.read_options import ReadOptions
    from affkg.ingest.recordings import Frames
    from affkg.kg.server.local import LocalServer
    from affkg.service.options import ServeOptions
    from affkg.service.server import WebServer

__all__ = [
    "Activity",
    "AffkgError",
    "AgentOptions",
    "ExtractOptions",
    "Frames",
    "KnowledgeBase",
    "LocalServer",
    "ReadOptions",
    "ServeOptions",
    "WebServer",
    "connect",
    "download",
    "extract",
    "inspect",
    "run_demo",
    "serve_mcp",
]

_MODULES = {
    "Activity": "activity",
    "AffkgError": "errors",
    "AgentOptions": "agents.options",
    "ExtractOptions": "ingest.options",
    "Frames": "ingest.recordings",
    "KnowledgeBase": "api.knowledge_base",
    "LocalServer": "kg.server.local",
    "ReadOptions": "ingest.read_options",
    "ServeOptions": "service.options",
    "WebServer": "service.server",
    "connect": "api.knowledge_base",
    "download": "api.standalone",
    "extract": "api.standalone",
    "inspect": "api.standalone",
    "run_demo": "api.demo",
    "serve_mcp": "agents.server",
}

if not TYPE_CHECKING:  # so that a type checker still refuses a misspelt name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'affkg' has no attribute {name!r}")
        return getattr(import_module(f"affkg.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
