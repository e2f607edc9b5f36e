"""The demo: simulated recordings, through the same pipeline as any other, into a graph of their own."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from affkg import settings
from affkg.api.knowledge_base import KnowledgeBase
from affkg.errors import AffkgError
from affkg.ingest.options import ExtractOptions
from affkg.kg.server.local import LocalServer
from affkg.progress import Progress, silent

if TYPE_CHECKING:
    from affkg.api.batch import Outcome
    from affkg.kg.database.graph import Row

_DEFAULTS = ExtractOptions()


@dataclass(frozen=True)
class DemoAnswer:
    """A question, the named query that asks it, and the rows that came back."""

    question: str
    query: str
    parameters: dict[str, str]
    rows: list[Row]


def workspace() -> Path:
    """Return the demo's workspace. `connect(workspace())` opens its graph, whatever `NEO4J_URI` says."""
    return settings.workspace() / "demo"


def run_demo(
    options: ExtractOptions = _DEFAULTS,
    progress: Progress = silent,
    *,
    each: Callable[[KnowledgeBase, Outcome], object] = lambda kb, outcome: None,
) -> list[DemoAnswer]:
    """Render simulated recordings, ingest them, learn from them and ask a few questions.

    All of it happens in the folder `demo` of the workspace, whose Neo4j stays up until `LocalServer` stops
    it. `each` is called when a recording has been stored.
    """
    server = LocalServer(workspace())
    was_running = server.status()
    try:
        bags = _render(workspace() / "recordings", progress)
        with KnowledgeBase(workspace(), progress) as kb:

            def on_outcome(outcome: Outcome) -> None:
                if not outcome.stored:
                    raise AffkgError(outcome.error)
                for outdated in outcome.stored.namesakes:  # rendered by another version of affkg
                    kb.remove(outdated)
                each(kb, outcome)

            kb.ingest(*bags, options=options, each=on_outcome)
            kb.learn()
            return _ask(kb)
    except BaseException:
        if not was_running:  # the user has not yet been told of it
            server.stop()
        raise


def _render(folder: Path, progress: Progress) -> list[Path]:
    """Write the simulated recordings into a folder, as RealSense bags of about 100 MB each."""
    from affkg.renderer.bag import write_bag
    from affkg.renderer.motion import STORED, Motion

    bags = {folder / f"{path.stem}.bag": path for path in sorted(STORED.glob("*.npz"))}
    for bag, path in bags.items():
        write_bag(Motion.load(path), bag, progress=progress)
    return list(bags)


def _ask(kb: KnowledgeBase) -> list[DemoAnswer]:
    def ask(question: str, query: str, **parameters: str) -> DemoAnswer:
        return DemoAnswer(question, query, parameters, kb.query(query, **parameters))

    containers = ask("What can contain things?", "objects", affordance="can-contain")
    answers = [
        containers,
        ask("What can be held?", "objects", affordance="holdable"),
        ask("What can support things?", "objects", affordance="can-support"),
        ask("Which kinds of interaction were learned, with no labels?", "clusters", examples="1"),
    ]
    for row in containers.rows[:1]:
        # One interaction, as the container's others, such as standing on a table, say nothing of its use.
        interactions = kb.query("interactions", video=row["video"])
        for use in [
            use for use in interactions if use["object"] == row["object"] and "contains" in use["what"]
        ][:1]:
            question = f"What in other videos is most like this: {use['what']}?"
            answers.append(ask(question, "similar", object=use["id"], elsewhere="true", limit="1"))
    return answers
