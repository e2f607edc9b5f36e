"""`affkg evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from affkg.cli.database import knowledge_base
from affkg.cli.output import Format, FormatOption, note, print_rows, say

_NOTES_SHOWN = 10


def evaluate(
    labels: Annotated[
        Path,
        typer.Option(
            help="A CSV file with the columns video, object and affordance, and optionally partner, "
            "start_frame and end_frame."
        ),
    ],
    complete: Annotated[
        bool, typer.Option("--complete", help="What the labels leave out of their videos affords nothing.")
    ] = False,
    baselines: Annotated[
        bool, typer.Option("--baselines", help="Also score each preset, set edit distance and exact hashing.")
    ] = False,
    style: FormatOption = Format.TABLE,
) -> None:
    """Score the clusters and the named affordances against labels."""
    with knowledge_base() as kb:
        result = kb.evaluate(labels, complete=complete, baselines=baselines)
    clusters, affordances = list(map(asdict, result.clusters)), list(map(asdict, result.affordances))
    if style is Format.TABLE:
        print_rows(clusters)
        if affordances:
            say()
            print_rows(affordances)
    else:
        blank = dict.fromkeys(key for row in clusters + affordances for key in row)
        print_rows([blank | row for row in clusters + affordances], style)
    for line in result.notes[:_NOTES_SHOWN]:
        note(line)
    if len(result.notes) > _NOTES_SHOWN:
        note(f"... and {len(result.notes) - _NOTES_SHOWN} more notes.")
