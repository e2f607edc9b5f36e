"""`affkg correct`, and `affkg explain`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from affkg.cli.database import knowledge_base
from affkg.cli.output import Format, FormatOption, note, print_rows, say
from affkg.errors import InputError
from affkg.ingest.options import Device

if TYPE_CHECKING:
    from affkg.kg.corrections.results import Corrected

app = typer.Typer()
correct = typer.Typer(
    help="Put right what perception got wrong. Corrections outlast new analyses, and can be undone.",
    no_args_is_help=True,
)
app.add_typer(correct, name="correct")

VideoName = Annotated[str, typer.Argument(metavar="VIDEO", help="A video's name or id.")]
EpisodeWords = Annotated[
    list[str],
    typer.Argument(
        metavar="SUBJECT RELATION [OBJECT]", help="As `affkg query timeline` shows it; or the episode's id."
    ),
]
At = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="A moment of the episode, if there are several.")
]
Start = Annotated[float | None, typer.Option(metavar="SECONDS", help="When it starts.")]
End = Annotated[float | None, typer.Option(metavar="SECONDS", help="When it ends.")]
StartFrame = Annotated[int | None, typer.Option(metavar="N", help="Its first frame, in place of --start.")]
EndFrame = Annotated[int | None, typer.Option(metavar="N", help="Its last frame, in place of --end.")]


@correct.command()
def add_object(
    video: VideoName,
    box: Annotated[str | None, typer.Option(metavar="X0,Y0,X1,Y1", help="Its box, in pixels.")] = None,
    point: Annotated[
        str | None, typer.Option(metavar="X,Y", help="A pixel of it, in place of --box.")
    ] = None,
    frame: Annotated[int | None, typer.Option(metavar="N", help="The frame in which it is there.")] = None,
    at: Annotated[float | None, typer.Option(metavar="SECONDS", help="In place of --frame.")] = None,
    name: Annotated[str | None, typer.Option(help="What to call it.")] = None,
    source: Annotated[Path | None, typer.Option(help="The recording, if it has moved.")] = None,
    device: Annotated[Device, typer.Option(help="Where the networks run.")] = "auto",
    models: Annotated[Path | None, typer.Option(envvar="AFFKG_MODELS", help="As for ingest.")] = None,
) -> None:
    """Track a missed object through the recording, from one box or point, and add it with its episodes."""
    with knowledge_base() as kb:
        done = kb.add_object(
            video, frame=frame, time_s=at, box=_pixels("--box", box), point=_pixels("--point", point),
            name=name, source=source, device=device, models=models
        )  # fmt: skip
    _print(done)


@correct.command()
def merge(
    video: VideoName,
    keep: Annotated[str, typer.Argument(help="The entity that stays, by its name or id.")],
    others: Annotated[list[str], typer.Argument(help="Those that are the same thing.")],
) -> None:
    """Make entities that are one thing one entity."""
    with knowledge_base() as kb:
        _print(kb.merge_entities(video, keep, *others))


@correct.command()
def delete(video: VideoName, entities: Annotated[list[str], typer.Argument(help="Names or ids.")]) -> None:
    """Delete entities that are not there, with their episodes."""
    with knowledge_base() as kb:
        _print(kb.delete_entities(video, *entities))


@correct.command()
def add_episode(
    video: VideoName,
    subject: Annotated[str, typer.Argument(help="An entity's name or id.")],
    relation: Annotated[str, typer.Argument(help="Such as contains (Cont), supports, touches or tilted.")],
    target: Annotated[str | None, typer.Argument(metavar="[OBJECT]", help="None for a motion.")] = None,
    start: Start = None,
    end: End = None,
    start_frame: StartFrame = None,
    end_frame: EndFrame = None,
) -> None:
    """State that a relation holds: from the video's start to its end, unless you give others."""
    with knowledge_base() as kb:
        done = kb.add_episode(
            video, subject, relation, target,
            start_s=start, end_s=end, start_frame=start_frame, end_frame=end_frame
        )  # fmt: skip
    _print(done)


@correct.command()
def change_episode(
    video: VideoName,
    episode: EpisodeWords,
    at: At = None,
    start: Start = None,
    end: End = None,
    start_frame: StartFrame = None,
    end_frame: EndFrame = None,
    subject: Annotated[str | None, typer.Option(help="Its new subject.")] = None,
    relation: Annotated[str | None, typer.Option(help="Its new relation.")] = None,
    target: Annotated[str | None, typer.Option("--object", help="Its new object.")] = None,
) -> None:
    """Move an episode's ends or change its terms, and make it sure. With no change, confirm it."""
    with knowledge_base() as kb:
        done = kb.change_episode(
            video, _episode(episode), at_s=at, subject=subject, relation=relation, object=target,
            start_s=start, end_s=end, start_frame=start_frame, end_frame=end_frame
        )  # fmt: skip
    _print(done)


@correct.command()
def delete_episode(video: VideoName, episode: EpisodeWords, at: At = None) -> None:
    """Delete an episode that did not happen."""
    with knowledge_base() as kb:
        _print(kb.delete_episode(video, _episode(episode), at_s=at))


@correct.command("list")
def list_corrections(
    video: Annotated[str | None, typer.Argument(help="A video's name or id. [default: all]")] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """List the corrections, and say which of them the present analysis does not fit."""
    with knowledge_base() as kb:
        print_rows([asdict(correction) for correction in kb.corrections(video)], style)


@correct.command()
def undo(
    video: VideoName,
    correction: Annotated[str | None, typer.Argument(help="Its id. [default: the latest]")] = None,
) -> None:
    """Take one correction away. The others stay."""
    with knowledge_base() as kb:
        _print(kb.undo_correction(video, correction), "Undid correction")


@correct.command()
def observed(
    video: VideoName, output: Annotated[Path, typer.Argument(metavar="FILE.json", help="A new file.")]
) -> None:
    """Write a video's activity as it was observed, without its corrections."""
    if output.exists():
        raise InputError(f"{output} exists. Name a new file.")
    with knowledge_base() as kb:
        kb.observed_activity(video).save(output)
    say(f"Wrote {output}.")


@app.command()
def explain(
    video: VideoName,
    name: Annotated[str, typer.Argument(help="An affordance, such as pourable, or a verb, such as pour.")],
    entity: Annotated[
        str | None, typer.Argument(help="The thing that should have it. [default: any]")
    ] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Say why an affordance or a step was not found: which of its conditions failed."""
    with knowledge_base() as kb:
        explanation = kb.explain(video, name, entity)
    rows = [asdict(condition) for condition in explanation.conditions]
    if style is Format.TABLE:
        words = {True: "yes", False: "NO", None: ""}
        print_rows(
            [{"met": words[row["met"]], "condition": row["text"], "by": row["entities"]} for row in rows]
        )
        say(explanation.summary)
    else:
        print_rows(rows, style)
        note(explanation.summary)


def _pixels(flag: str, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(number) for number in text.split(",")]
    except ValueError as error:
        raise InputError(f"{flag} cannot be {text!r:.80}. Give numbers of pixels, with commas.") from error


def _episode(words: list[str]) -> str | list[str]:
    return words[0] if len(words) == 1 else words


def _print(done: Corrected, verb: str = "Made correction") -> None:
    say(f"{verb} {done.correction.id} of {done.correction.video_name}: {done.correction.summary}.")
    for word, findings in (("Gained", done.gained), ("Lost", done.lost)):
        for finding in findings:
            say(f"  {word} {finding}")
    for line in done.notes:
        note(line)
