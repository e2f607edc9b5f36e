"""The files that an input is read from, and keeping outputs off them."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from affkg.errors import InputError
from affkg.files import refuse_overwriting
from affkg.ingest.options import ExtractOptions


def is_activity_file(path: Path) -> bool:
    """Tell whether a path is read as an activity file, and not as a recording."""
    return path.suffix.lower() == ".json" and not path.is_dir()


def exists(path: Path) -> bool:
    """Tell whether a path names a file, a folder, or an episode inside one."""
    return path.exists() or (not is_activity_file(path) and source_files(path)[0].exists())


def find_inputs(path: Path, camera: str | None = None) -> list[Path]:
    """Return the recordings and JSON files at or under a path, with one for each episode of a data set.

    Raises `InputError` if there are none.
    """
    if not exists(path):
        raise InputError(f"{path}: There is no such file or folder. Check the path.")
    if is_activity_file(path):
        return [path]
    from affkg.ingest.recordings import find_recordings

    found = find_recordings(path, camera)
    # An episode's path may not exist: its data set is then the folder above it.
    recordings = {recording if recording.exists() else recording.parent for recording in found}
    for file in sorted(path.rglob("*.json", case_sensitive=False)):
        hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
        if (
            is_activity_file(file)
            and not hidden
            and file.name != "zarr.json"
            and recordings.isdisjoint(file.parents)
        ):
            found.append(file)
    if not found:
        raise InputError(
            f"{path} holds no recording and no activity file. `affkg inspect` says what it lacks."
        )
    return found


def source_files(path: Path) -> list[Path]:
    """Return the files and folders of a recording or an activity file."""
    if is_activity_file(path):
        return [path]
    from affkg.ingest.recordings import files_of

    return files_of(path)


def option_files(options: ExtractOptions) -> list[Path]:
    """Return the files and folders that the options have an extraction read."""
    named = (options.masks, options.tracks, options.weights, options.models, options.read.intrinsics)
    files = [Path(one).expanduser() for one in (*named, options.categories) if one]
    return files + (list(options.tracks.parent.glob("labels.txt")) if options.tracks else [])


def protect_inputs(outputs: Iterable[Path | None], paths: Iterable[Path], options: ExtractOptions) -> None:
    """Raise `InputError` if an output would replace a file of these inputs, or one that the options name."""
    refuse_overwriting(outputs, dict.fromkeys(chain(*map(source_files, paths), option_files(options))))
