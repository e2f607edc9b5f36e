"""The commands that add and delete videos: `ingest` and `remove`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from affkg.cli.database import open_graph
from affkg.cli.extract import with_extract_options
from affkg.cli.output import note, say, show_progress
from affkg.errors import InputError
from affkg.ingest.options import ExtractOptions
from affkg.ingest.read_options import ReadOptions

if TYPE_CHECKING:
    from affkg.batch import Outcome
    from affkg.kg.store.graph import Graph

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
    for problem in dict.fromkeys(own for o in outcomes if o.stored for own in o.stored.problems):
        note(problem)
    tally = Counter(outcome.verdict for outcome in outcomes)
    if set(tally) == {"skipped"}:
        raise InputError("There is no recording and no activity file to ingest. Check the path.")
    summary = ", ".join(f"{count} {change}" for change, count in sorted(tally.items()))
    unplaced = any(o.stored and o.verdict != "unchanged" and not o.stored.placed for o in outcomes)
    say(f"{summary}." + (" Next: affkg learn" if unplaced else ""))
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
    if stored.lost_names:
        note(f"  This analysis has nothing in the place of what you named: {', '.join(stored.lost_names)}.")
    if stored.change == "added" and stored.namesakes:
        say(f"  Other videos with this name are kept: {len(stored.namesakes)}. See: affkg query videos")


def remove(video: Annotated[str, typer.Argument(help="A video's name or id.")]) -> None:
    """Delete a video and all that came from it."""
    from affkg.kg.store import videos

    with open_graph() as graph:
        id_, name = videos.remove(graph, video)
    say(f"Removed video {name} ({id_}).")
