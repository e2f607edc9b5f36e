"""The commands that add and delete videos: `ingest` and `remove`."""

from collections import Counter
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from affkg.cli.database import knowledge_base
from affkg.cli.extract import with_extract_options
from affkg.cli.output import note, say
from affkg.errors import InputError
from affkg.ingest.options import ExtractOptions
from affkg.ingest.read_options import ReadOptions

if TYPE_CHECKING:
    from affkg import KnowledgeBase
    from affkg.batch import Outcome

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
    told = count()

    def on_outcome(outcome: Outcome) -> None:
        new = outcome.stored and outcome.verdict != "unchanged"
        print_outcome(kb, outcome, in_full=bool(new) and next(told) < _STORIES)

    with knowledge_base() as kb:
        outcomes = kb.ingest(
            *paths, options=options, jobs=jobs, ray=ray, again=again, overlay=overlay, each=on_outcome,
            check=False
        )  # fmt: skip
    if next(told) > _STORIES:
        note(
            f"Only the first {_STORIES} videos are described. For another: affkg query timeline --video NAME"
        )
    if unread := sum(not outcome.read for outcome in outcomes):
        note(f"Not read, as they are stored and their files have not changed: {unread}. --again reads them.")
    if options.read != ReadOptions() and any(o.stored and o.is_activity_file for o in outcomes):
        note("The flags for reading a recording do not apply to activity files, which were stored whole.")
    for problem in dict.fromkeys(text for o in outcomes if o.stored for text in o.stored.problems):
        note(problem)
    tally = Counter(outcome.verdict for outcome in outcomes)
    if set(tally) == {"skipped"}:
        raise InputError("There is no recording and no activity file to ingest. Check the path.")
    summary = ", ".join(f"{number} {change}" for change, number in sorted(tally.items()))
    unplaced = any(o.stored and o.verdict != "unchanged" and not o.stored.placed for o in outcomes)
    say(f"{summary}." + (" Next: affkg learn" if unplaced else ""))
    if tally["failed"]:
        raise typer.Exit(1)


def print_outcome(kb: KnowledgeBase, outcome: Outcome, in_full: bool = True) -> None:
    """Print what became of one input, and `in_full` what it shows."""
    stored = outcome.stored
    if not stored:
        note(f"Error: {outcome.error}" if outcome.error else f"Skipped {outcome.path}: not an activity file.")
        return
    say(f"{outcome.path}: {_CHANGES[stored.change].format(f'video {stored.name} ({stored.video})')}.")
    if stored.change != "unchanged" and in_full:
        for line in kb.story(stored.video):
            say(f"  {line}")
    if outcome.overlay:
        say(f"  Wrote the overlay {outcome.overlay}.")
    if stored.lost_names:
        note(f"  This analysis has nothing in the place of what you named: {', '.join(stored.lost_names)}.")
    if stored.corrections and stored.change != "unchanged":
        applied = sum(correction.state == "applied" for correction in stored.corrections)
        say(f"  Corrections applied: {applied} of {len(stored.corrections)}.")
        for report in filter(None, (correction.report for correction in stored.corrections)):
            note(f"  {report}")
    if stored.change == "added" and stored.namesakes:
        say(f"  Other videos with this name are kept: {len(stored.namesakes)}. See: affkg query videos")


def remove(video: Annotated[str, typer.Argument(help="A video's name or id.")]) -> None:
    """Delete a video and all that came from it."""
    with knowledge_base() as kb:
        id_, name = kb.remove(video)
    say(f"Removed video {name} ({id_}).")
