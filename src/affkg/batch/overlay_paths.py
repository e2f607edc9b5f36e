"""Where the overlays of a batch's recordings go."""

import os
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from affkg.errors import InputError
from affkg.ingest.inputs import is_activity_file, protect_inputs
from affkg.ingest.options import ExtractOptions
from affkg.kg import ids


def check_overlay(target: Path | None, ray: str | None) -> None:
    """Raise `InputError` for an overlay that no inputs could have."""
    if target is None:
        return
    if ray is not None:
        raise InputError("With --ray, --overlay would be written on other machines. Use --jobs instead.")
    if not (_is_film(target) or target.is_dir()) and (target.suffix or target.exists()):
        raise InputError(
            f"An overlay is an MP4 video, so {target} cannot be it. Name a file FILE.mp4, or a folder."
        )


def overlay_paths(target: Path, inputs: Collection[Path], options: ExtractOptions) -> dict[Path, Path]:
    """Return each recording's overlay: the MP4 file `target`, or a file in the folder `target`.

    Raises `InputError` if there is no recording, one file for several, or an input in an overlay's place.
    """
    recordings = [path for path in inputs if not is_activity_file(path)]
    if not recordings:
        raise InputError(
            "--overlay draws on a recording, and there is none: an activity file holds no video. "
            "Give the recording, or leave --overlay out."
        )
    if _is_film(target) and len(recordings) > 1:
        raise InputError(
            f"{target} can show one recording, and there are {len(recordings)}. "
            "Give --overlay a folder, which gets a film for each."
        )
    films = {recordings[0]: target} if _is_film(target) else _in_folder(target, recordings)
    protect_inputs(films.values(), inputs, options)
    return films


def _is_film(target: Path) -> bool:
    return target.suffix.lower() == ".mp4" and not target.is_dir()


def _in_folder(folder: Path, recordings: list[Path]) -> dict[Path, Path]:
    """Name each film after its recording. Namesakes are told apart by a digest of their paths."""
    from affkg.ingest.recordings.formats import name_of

    names = {path: name_of(Path(os.path.realpath(path))) for path in recordings}
    counts = Counter(name.casefold() for name in names.values())
    for path, name in names.items():
        if counts[name.casefold()] > 1:
            names[path] = f"{name}.{ids.digest(str(path.absolute()))[:8]}"
    return {path: folder / f"{name}.mp4" for path, name in names.items()}
