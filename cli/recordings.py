"""`affkg inspect`, and the flags of every command that reads a recording."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

import affkg
from affkg.cli.options import with_options
from affkg.cli.output import Format, FormatOption, print_rows
from affkg.ingest.read_options import ReadOptions


def read_options(
    fps: Annotated[
        float | None, typer.Option(help="Pairs a second, in place of the recording's times.")
    ] = None,
    intrinsics: Annotated[
        str | None,
        typer.Option(
            metavar="FX,FY,CX,CY|FILE", help="The colour camera's intrinsics, or a calibration file."
        ),
    ] = None,
    depth_scale: Annotated[
        float | None, typer.Option(help="Metres per stored depth unit (0.001), or units per metre (1000).")
    ] = None,
    color_topic: Annotated[str | None, typer.Option(metavar="TOPIC", help="A bag's colour topic.")] = None,
    depth_topic: Annotated[str | None, typer.Option(metavar="TOPIC", help="A bag's depth topic.")] = None,
    start: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Leave out what comes before.")
    ] = None,
    end: Annotated[float | None, typer.Option(metavar="SECONDS", help="Leave out what comes after.")] = None,
    every: Annotated[int, typer.Option(metavar="N", help="Keep one pair in N.")] = 1,
    up: Annotated[
        str | None,
        typer.Option(
            metavar="X,Y,Z|SIDE",
            help="Which way is up: a vector (x right, y down, z ahead); top, bottom, left or right of the "
            "picture; or camera, if it looks straight down.",
        ),
    ] = None,
    camera: Annotated[
        str | None, typer.Option(metavar="NAME", help="The camera to read, where there are several.")
    ] = None,
    color_key: Annotated[str | None, typer.Option(metavar="KEY", help="An episode's colour array.")] = None,
    depth_key: Annotated[str | None, typer.Option(metavar="KEY", help="An episode's depth array.")] = None,
    time_key: Annotated[str | None, typer.Option(metavar="KEY", help="An episode's timestamps.")] = None,
    aligned: Annotated[
        bool,
        typer.Option("--aligned", help="Depth is aligned, though its edges suggest otherwise."),
    ] = False,
    clock: Annotated[
        Literal["stamps", "arrival"] | None,
        typer.Option(help="Pair a bag's images by their stamps or by their times of arrival."),
    ] = None,
    depth_offset: Annotated[
        int | None,
        typer.Option(metavar="N", help="A depth file's number minus that of its colour file."),
    ] = None,
    frame: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The frame of a bag's /tf to give positions in, such as map."),
    ] = None,
) -> ReadOptions:
    """Declare the reading flags."""
    return ReadOptions(
        fps=fps, intrinsics=intrinsics, depth_scale=depth_scale, color_topic=color_topic,
        depth_topic=depth_topic, start=start, end=end, every=every, up=up, camera=camera, color_key=color_key,
        depth_key=depth_key, time_key=time_key, aligned=aligned, clock=clock, depth_offset=depth_offset,
        frame=frame,
    )  # fmt: skip


@with_options("reading", read_options)
def inspect(
    path: Annotated[Path, typer.Argument(help="A recording: a file or a folder.")],
    reading: ReadOptions,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    style: FormatOption = Format.TABLE,
) -> None:
    """Show what a recording holds. Needs no model and no database."""
    facts = affkg.inspect(path, reading)
    if as_json:
        print(json.dumps(facts, indent=2))
    elif style is Format.TABLE:
        del facts["warnings"]  # already on standard error
        print_rows([{"fact": name, "value": _in_words(value)} for name, value in facts.items()])
    else:
        print_rows([facts], style)


def _in_words(value: object) -> str:
    match value:
        case None:
            return "unknown"
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.6g}"
        case list():
            return ", ".join(map(_in_words, value)) or "none"
    return str(value)
