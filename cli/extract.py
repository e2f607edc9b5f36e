"""`affkg extract`, and the flags that it shares with `affkg ingest`."""

from pathlib import Path
from typing import Annotated

import typer

import affkg
from affkg.cli.options import with_options
from affkg.cli.output import note, show_progress
from affkg.cli.recordings import read_options
from affkg.ingest.options import Device, ExtractOptions, Perception, Relations
from affkg.ingest.read_options import ReadOptions


@with_options("read", read_options)
def extract_options(
    read: ReadOptions,
    perception: Annotated[Perception, typer.Option(help="'paper' is Mask R-CNN with CSRT.")] = "default",
    masks: Annotated[
        Path | None, typer.Option(help="A folder of label images from your own segmenter.")
    ] = None,
    tracks: Annotated[Path | None, typer.Option(help="MOT or COCO boxes from your own detector.")] = None,
    weights: Annotated[Path | None, typer.Option(help="Mask R-CNN weights for --perception paper.")] = None,
    models: Annotated[
        Path | None, typer.Option(envvar="AFFKG_MODELS", help="Take the networks from this folder.")
    ] = None,
    device: Annotated[Device, typer.Option(help="Where the networks run.")] = "auto",
    relations: Annotated[
        Relations, typer.Option(help="'paper' is DiSR from boxes and depth ranges; 'rcc5' is RCC5 with On.")
    ] = "default",
    key_frames: Annotated[
        bool, typer.Option("--key-frames", help="Keep some whole frames, people included, for the report.")
    ] = False,
    seed: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FRAME:X0,Y0,X1,Y1[=NAME]",
            help="Also track the object in this box, or at a point X,Y. Frames count from 0. Repeatable.",
        ),
    ] = None,
    first_class: Annotated[
        int | None, typer.Option(min=0, max=1, help="The number that --tracks gives the first listed class.")
    ] = None,
    categories: Annotated[
        Path | None,
        typer.Option(
            help="Your own categories for objects, one a line. Default: the workspace's categories.txt."
        ),
    ] = None,
) -> ExtractOptions:
    seeds = tuple(seed or ())
    return ExtractOptions(
        read, perception, masks, tracks, weights, models, device, relations, key_frames, seeds, first_class,
        categories,
    )  # fmt: skip


with_extract_options = with_options("options", extract_options)


@with_extract_options
def extract(
    path: Annotated[Path, typer.Argument(help="A recording.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The activity file to write.")],
    options: ExtractOptions,
    overlay: Annotated[Path | None, typer.Option(help="Draw what was seen into this MP4 file.")] = None,
) -> None:
    """Turn a recording into an activity file. Needs no database."""
    with show_progress() as progress:
        activity = affkg.extract(path, options, output=output, overlay=overlay, progress=progress)
    note(f"Wrote {output}: {len(activity.entities)} entities and {len(activity.episodes)} episodes.")
    for doubt in activity.doubts or ():
        note(f"Doubt: {doubt}")
