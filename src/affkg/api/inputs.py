"""The files that an input is read from, and keeping outputs off them."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from affkg.api.workers.task import is_activity_file
from affkg.files import refuse_overwriting
from affkg.ingest.options import ExtractOptions


def source_files(path: Path) -> list[Path]:
    """Return the files and folders of a recording or an activity file."""
    if is_activity_file(path):
        return [path]
    from affkg.ingest.recordings import files_of

    return files_of(path)


def option_files(options: ExtractOptions) -> list[Path]:
    """Return the files and folders that the options have an extraction read."""
    named = (options.masks, options.tracks, options.weights, options.models, options.read.intrinsics)
    files = [Path(one).expanduser() for one in named if one]
    return files + (list(options.tracks.parent.glob("labels.txt")) if options.tracks else [])


def protect_inputs(outputs: Iterable[Path | None], paths: Iterable[Path], options: ExtractOptions) -> None:
    """Raise `InputError` if an output would replace a file of these inputs, or one that the options name."""
    refuse_overwriting(outputs, chain(chain.from_iterable(map(source_files, paths)), option_files(options)))
