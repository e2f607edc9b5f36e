"""The commands that add and delete videos: `ingest` and `remove`."""

from collections import Counter
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from affkg.cli.database import load_driver, open_graph
from affkg.cli.extract import with_extract_options
from affkg.cli.output import note, say, show_progress
from affkg.errors import InputError
from affkg.ingest.options import ExtractOptions
from affkg.ingest.read_options import ReadOptions

if TYPE_CHECKING:
    from affkg.api.batch import Outcome
    from affkg.kg.database.graph import Graph

_STORIES = 20
"""Describing a video costs as much as storing it, and nobody reads thousands."""
_CHANGES = {
    "added": "Added {}",
    "replaced": "Replaced the earlier analysis of {}",
    "unchanged": "Already stored as {}",
}


@with_extract_options
def ingest(
    paths: Annotated[list[Path], typer.Argument(help="Recordings, activity files, or folders of them.")],
    options: ExtractOptions,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs",
            "-j",
            metavar="N",
            help="Extract N recordings at once. [default: 1; with --ray, as many as fit]",
        ),
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Extract on this Ray cluster: HOST:PORT, or auto.")
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Analyse even what is already stored.")] = False,
    overlay: Annotated[
        Path | None,
        typer.Option(
            help="Draw what was seen into this MP4 file, or into this folder for several recordings."
        ),
    ] = None,
) -> None:
    """Store recordings or activity files, and say what they show.

    What is already stored from the same files with the same options is skipped, so a rerun resumes.
    A bad input is reported and the rest go on; the exit status is then 1.
    """
    from affkg.api import batch
    from affkg.api.overlay_paths import check_overlay
    from affkg.api.workers import reading, task

    check_overlay(overlay, ray)
    reading.check(jobs, ray)
    if not any(path.exists() for path in paths):
        batch.find_inputs(paths[0])  # refuse before Neo4j is fetched and started
    told = count()

    def tell(outcome: Outcome) -> None:
        new = outcome.stored and outcome.verdict != "unchanged"
        report(graph, outcome, in_full=bool(new) and next(told) < _STORIES)

    with open_graph() as graph, show_progress() as progress:
        outcomes = batch.ingest(
            graph, paths, options, progress, each=tell, jobs=jobs, ray=ray, again=again, overlay=overlay
        )
    if next(told) > _STORIES:
        note(
            f"Only the first {_STORIES} videos are described. For another: affkg query timeline --video NAME"
        )
    if unread := sum(not outcome.read for outcome in outcomes):
        note(f"Not read, as they are stored and their files have not changed: {unread}. --again reads them.")
    if options.read != ReadOptions() and any(o.stored and task.is_activity_file(o.path) for o in outcomes):
        note("The flags for reading a recording do not apply to activity files, which were stored whole.")
    for problem in dict.fromkeys(own for o in outcomes if o.stored for own in o.stored.problems):
        note(problem)
    tally = Counter(outcome.verdict for outcome in outcomes)
    if set(tally) == {"skipped"}:
        raise InputError("There is no recording and no activity file to ingest. Check the path.")
    summary = ", ".join(f"{number} {change}" for change, number in sorted(tally.items()))
    unplaced = any(o.stored and o.verdict != "unchanged" and not o.stored.placed for o in outcomes)
    say(f"{summary}." + (" Next: affkg learn" if unplaced else ""))
    if tally["failed"]:
        raise typer.Exit(1)


def report(graph: Graph, outcome: Outcome, in_full: bool = True) -> None:
    """Print what became of one input, and `in_full` what it shows."""
    from affkg.kg.story import story

    stored = outcome.stored
    if not stored:
        note(f"Error: {outcome.error}" if outcome.error else f"Skipped {outcome.path}: not an activity file.")
        return
    say(f"{outcome.path}: {_CHANGES[stored.change].format(f'video {stored.name} ({stored.video})')}.")
    if stored.change != "unchanged" and in_full:
        for line in story(graph, stored.video):
            say(f"  {line}")
    if outcome.overlay:
        say(f"  Wrote the overlay {outcome.overlay}.")
    if stored.lost_names:
        note(f"  This analysis has nothing in the place of what you named: {', '.join(stored.lost_names)}.")
    if stored.change == "added" and stored.namesakes:
        say(f"  Other videos with this name are kept: {len(stored.namesakes)}. See: affkg query videos")


def remove(video: Annotated[str, typer.Argument(help="A video's name or id.")]) -> None:
    """Delete a video and all that came from it."""
    load_driver()
    from affkg.kg.store import videos

    with open_graph() as graph:
        id_, name = videos.remove(graph, video)
    say(f"Removed video {name} ({id_}).")
