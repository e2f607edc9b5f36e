"""The commands that change the graph: `ingest`, `learn` and `remove`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from affkg.cli.database import open_graph
from affkg.cli.extract import with_extract_options
from affkg.cli.output import note, print_rows, say, show_progress
from affkg.errors import InputError
from affkg.ingest.options import ExtractOptions
from affkg.ingest.read_options import ReadOptions
from affkg.kg.learn.options import LearnOptions

if TYPE_CHECKING:
    from affkg.batch import Outcome
    from affkg.kg.store.graph import Graph

_CLUSTERS_SHOWN = 20
_CHANGES = {
    "added": "Added {}",
    "replaced": "Replaced the earlier analysis of {}",
    "unchanged": "Already stored as {}",
}


@with_extract_options
def ingest(
    paths: Annotated[list[Path], typer.Argument(help="Recordings, activity files, or folders of them.")],
    options: ExtractOptions,
) -> None:
    """Store recordings or activity files, and say what they show.

    A bad input is reported and the rest go on; the exit status is then 1.
    """
    from affkg import batch

    if not any(path.exists() for path in paths):
        batch.find_inputs(paths[0])  # refuse before Neo4j is fetched and started
    with open_graph() as graph, show_progress() as progress:
        outcomes = batch.ingest(graph, paths, options, progress, each=lambda outcome: report(graph, outcome))
    if options.read != ReadOptions() and any(o.stored and batch.is_activity_file(o.path) for o in outcomes):
        note("The flags for reading a recording do not apply to activity files, which were stored whole.")
    tally = Counter(outcome.verdict for outcome in outcomes)
    if set(tally) == {"skipped"}:
        raise InputError("There is no recording and no activity file to ingest. Check the path.")
    summary = ", ".join(f"{count} {change}" for change, count in sorted(tally.items()))
    say(f"{summary}." + (" Next: affkg learn" if tally["added"] or tally["replaced"] else ""))
    if tally["failed"]:
        raise typer.Exit(1)


def report(graph: "Graph", outcome: "Outcome") -> None:
    """Print what became of one input."""
    from affkg.kg.story import story

    stored = outcome.stored
    if not stored:
        note(f"Error: {outcome.error}" if outcome.error else f"Skipped {outcome.path}: not an activity file.")
        return
    say(f"{outcome.path}: {_CHANGES[stored.change].format(f'video {stored.name} ({stored.video})')}.")
    if stored.change != "unchanged":
        for line in story(graph, stored.video):
            say(f"  {line}")
    if stored.change == "added" and stored.namesakes:
        say(f"  Other videos with this name are kept: {len(stored.namesakes)}. See: affkg query videos")


def learn(
    cut: Annotated[
        float,
        typer.Option(help="The cosine distance within which shapes cluster. Smaller gives more clusters."),
    ] = LearnOptions.cut,
    seed: Annotated[int, typer.Option(help="Seeds the training.")] = LearnOptions.seed,
) -> None:
    """Embed every interaction with graph2vec, and cluster them."""
    options = LearnOptions(cut, seed)
    from affkg.kg.learn import job
    from affkg.queries.catalogue import find_query

    with open_graph() as graph:
        with show_progress() as progress:
            learned = job.learn(graph, options, progress)
        clusters = find_query("clusters").run(graph, examples=1)
    say(f"Graphlets: {learned.graphlets}. Distinct shapes: {learned.shapes}. Clusters: {learned.clusters}.")
    print_rows([{key: row[key] for key in ("name", "size", "typical")} for row in clusters[:_CLUSTERS_SHOWN]])
    say("With examples: affkg query clusters")


def remove(video: Annotated[str, typer.Argument(help="A video's name or id.")]) -> None:
    """Delete a video and all that came from it."""
    from affkg.kg.store import videos

    with open_graph() as graph:
        id_, name = videos.remove(graph, video)
    say(f"Removed video {name} ({id_}).")
