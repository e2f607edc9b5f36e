"""The demo: simulated recordings, through the same pipeline as any other, into a graph of their own."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from affkg import batch, settings
from affkg.errors import AffkgError
from affkg.ingest.options import ExtractOptions
from affkg.kg.database.graph import Graph, Row
from affkg.kg.learn.job import learn
from affkg.kg.store import videos
from affkg.progress import Progress, no_progress
from affkg.queries.catalogue import find_query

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


def record(folder: Path, progress: Progress = no_progress) -> list[Path]:
    """Render the simulated recordings into a folder, as RealSense bags of about 100 MB each."""
    from affkg.renderer.bag import write_bag
    from affkg.renderer.motion import STORED, Motion

    bags = {folder / f"{path.stem}.bag": path for path in sorted(STORED.glob("*.npz"))}
    for bag, path in bags.items():
        write_bag(Motion.load(path), bag, progress=progress)
    return list(bags)


def build(
    graph: Graph,
    bags: list[Path],
    options: ExtractOptions = _DEFAULTS,
    progress: Progress = no_progress,
    *,
    each: Callable[[batch.Outcome], object] = lambda outcome: None,
) -> None:
    """Ingest the recordings and learn from them. Raises `AffkgError` at the first that fails."""

    def on_outcome(outcome: batch.Outcome) -> None:
        if not outcome.stored:
            raise AffkgError(outcome.error)
        for outdated in outcome.stored.namesakes:  # rendered by another version of affkg
            videos.remove(graph, outdated)
        each(outcome)

    batch.ingest(graph, bags, options, progress, each=on_outcome)
    learn(graph, progress=progress)


def answers(graph: Graph) -> list[DemoAnswer]:
    """Ask the graph a few questions."""

    def ask(question: str, query: str, **parameters: str) -> DemoAnswer:
        return DemoAnswer(question, query, parameters, find_query(query).run(graph, **parameters))

    containers = ask("What can contain things?", "objects", affordance="can-contain")
    found = [
        containers,
        ask("What can be held?", "objects", affordance="holdable"),
        ask("What can support things?", "objects", affordance="can-support"),
        ask("Which kinds of interaction were learned, with no labels?", "clusters", examples="1"),
    ]
    for row in containers.rows[:1]:
        question = f"What in another video is most like {row['object']}'s use in {row['video']}?"
        found.append(
            ask(question, "similar", object=row["object"], video=row["video"], elsewhere="true", limit="1")
        )
    return found
