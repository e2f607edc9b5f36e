"""Running the demo."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from affkg.api.knowledge_base import KnowledgeBase
from affkg.ingest.options import ExtractOptions
from affkg.progress import Progress, no_progress

if TYPE_CHECKING:
    from affkg.batch import Outcome
    from affkg.demo import DemoAnswer

_EXTRACT = ExtractOptions()


def run_demo(
    options: ExtractOptions = _EXTRACT,
    progress: Progress = no_progress,
    *,
    each: Callable[[KnowledgeBase, Outcome], object] = lambda kb, outcome: None,
) -> list[DemoAnswer]:
    """Render simulated recordings, ingest them, learn from them and ask a few questions.

    `each` is called when a recording has been stored. All of it happens in `affkg.demo.workspace()`,
    whose Neo4j stays up until `LocalServer` stops it.
    """
    from affkg import demo
    from affkg.kg.server.local import LocalServer

    server = LocalServer(demo.workspace())
    was_running = server.status()
    try:
        bags = demo.record(demo.workspace() / "recordings", progress)
        with KnowledgeBase(demo.workspace(), progress) as kb:
            demo.build(kb.graph, bags, options, progress, each=lambda outcome: each(kb, outcome))
            return demo.answers(kb.graph)
    except BaseException:
        if not was_running:  # the user has not yet been told of it
            server.stop()
        raise
