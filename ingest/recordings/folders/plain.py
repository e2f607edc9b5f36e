"""Colour and depth images as people and Open3D save them, in one folder or two."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.folders import names
from affkg.ingest.recordings.folders.files import child, entries, find_calibration, opener, read_depth
from affkg.ingest.recordings.pairing import leftovers, pair_by_time
from affkg.ingest.recordings.source import Source, Times, require_depth

_COLOR = re.compile(r"rgb(?!d)|colou?r")
_PICTURES = re.compile(r"(images?|imgs?|frames|gr[ae]y|jpe?gs?)(_raw)?")
_DERIVED = re.compile(
    r"(?<![a-z])(vis|viz|ir|jet|seg|gt)(?![a-z])|visual|preview|colou?r_?(map|i[sz]ed|ed)|mask|label|conf|infra|normal|thumb"
)
_CONTAINER = re.compile(r"\.(bag|db3|mcap|mkv)\b", re.IGNORECASE)
_ALIGNED = re.compile(r"(?<!un)(?<!not_)(aligned|registered)|to_?(colou?r|rgb)")


def matches(folder: Path) -> bool:
    """Tell whether the folder holds both colour and depth images."""
    colors, depths = _streams(folder)
    if len(colors) == 1 or len(depths) == 1:  # may be two screenshots in a folder of recordings
        own = {file.parent for file in colors + depths}
        if any(
            path not in own and (path.is_dir() or _CONTAINER.search(path.name)) for path in entries(folder)
        ):
            return False
    return bool(colors and depths)


def has_color(folder: Path) -> bool:
    """Tell whether the folder holds a sequence of colour images."""
    return len(_streams(folder)[0]) > 1


def read(folder: Path, options: ReadOptions, unit: float | None = None) -> Source:
    """Index the folder. `unit` is that of its depth, unless its calibration says otherwise."""
    colors, depths = _streams(folder)
    if not colors:
        raise RecordingError(
            "The folder holds no colour images. Put them in rgb/ and the depth images in depth/, "
            "or name them like color_0001.png and depth_0001.png."
        )
    if not depths:
        require_depth(options, "The folder holds colour images but no depth/ folder or depth_0001.png files")
    source = pair_files(
        folder, colors, depths, names.times_in_names(colors), names.times_in_names(depths), options, unit
    )
    return replace(source, format="image folder")


def pair_files(
    folder: Path,
    colors: list[Path],
    depths: list[Path],
    color_ns: Times | None,
    depth_ns: Times | None,
    options: ReadOptions,
    unit: float | None,
) -> Source:
    """Pair files by time where both have times, else by name, with the calibration that lies beside them."""
    pairs: list[tuple[Path, Path | None]] = [(path, None) for path in colors]
    warnings: list[str] = []
    if color_ns is not None and (depth_ns is not None or not depths):
        places, partners, warnings = pair_by_time(color_ns, color_ns if depth_ns is None else depth_ns)
        pairs = [(colors[c], depths[d] if depths else None) for c, d in zip(places, partners, strict=True)]
        color_ns = color_ns[places]
    elif depths:
        pairs, color_ns = [*names.pair_by_name(colors, depths)], None
        warnings = leftovers(len(pairs), len(colors), len(depths))
        if not pairs and len(colors) == len(depths):
            pairs = [*zip(colors, depths, strict=True)]
            warnings = ["Colour and depth files share no names, so they are paired in order."]
    beside = filter(
        None, [child(folder, "intrinsic", "intrinsics", "calibration", "calib"), colors[0].parent]
    )
    calibration = find_calibration(options, folder, *filter(Path.is_dir, beside))
    lens, stated_unit, fps = calibration or (None, None, None)
    source = Source(
        "", len(pairs), opener(pairs, partial(read_depth, unit=stated_unit or unit)), color_ns, fps, lens
    )
    source.details.update({"first_color_file": _short(pairs[0][0])})
    if depth := pairs[0][1]:
        source.details.update(
            first_depth_file=_short(depth), unpaired_images=len(colors + depths) - 2 * len(pairs)
        )
    return replace(source, warnings=warnings)


def _short(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def _role(name: str) -> str | None:
    name = name.lower()
    if _DERIVED.search(name):
        return "other"
    return "depth" if "depth" in name else "color" if _COLOR.search(name) else None


def _streams(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return the colour files and the depth files, each in order."""
    found: dict[str | None, list[tuple[str, list[Path]]]] = {"color": [], "depth": []}
    for path in entries(folder):
        role = "color" if _PICTURES.fullmatch(path.name.lower()) else _role(path.name)
        if role in found and path.is_dir():
            files = names.image_files(path)
            if role == "color":
                files = [file for file in files if file.suffix.lower() != ".npy"]
            found[role].append((path.name, names.main_sequence(files)))
    if not all(any(files for _, files in group) for group in found.values()):
        loose = names.image_files(folder)
        for suffix in dict.fromkeys(path.suffix.lower() for path in loose):
            for files in names.sequences([path for path in loose if path.suffix.lower() == suffix]):
                found.setdefault(_role_of_files(files), []).append((files[0].name, files))
    colors, depths = (max(found[role], key=_preference, default=("", []))[1] for role in ("color", "depth"))
    return colors, depths


def _role_of_files(files: list[Path]) -> str | None:
    first = files[0]
    role, suffix = _role(first.stem), first.suffix.lower()
    if role or not names.numbers(first):
        return None if role == "color" and suffix == ".npy" else role
    if suffix not in (".jpg", ".jpeg"):
        with suppress(RecordingError, OSError, ValueError):
            read_depth(first)
            return "depth"
    return None if suffix == ".npy" else "color"


def _preference(candidate: tuple[str, list[Path]]) -> tuple[int, ...]:
    name, files = candidate[0].lower(), candidate[1]
    return (
        min(len(files), 2),
        bool(_ALIGNED.search(name)),
        len(files),
        bool(_role(name)),
        name.endswith(".npy"),
        -len(name),
    )
