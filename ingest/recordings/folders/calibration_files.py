"""Finding one camera's intrinsics, depth unit and frame rate in the files beside its frames."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.calibration_fields import GENERAL_WORD, Sections, field_of, sections_of
from affkg.ingest.recordings.intrinsics import (
    Calibration,
    given_calibration,
    load_calibration,
    load_document,
    stated_lens,
)
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.stated_values import stated_depth_unit, stated_fps
from affkg.ingest.recordings.stream_names import (
    Words,
    best_matches,
    camera_words,
    different_cameras,
    names_only_a_camera,
    role_of,
    words,
)
from affkg.tables import parse_number

CALIBRATION_FOLDER = re.compile(r"(intrinsic|calib|calibration)s?|meta(data)?", re.IGNORECASE)

_SUFFIXES = (".json", ".yaml", ".yml", ".txt", ".csv", ".npy", ".ini", ".conf", ".cfg")
_CALIBRATION = re.compile(r"intrinsic|calib|camera|cam_?k|cam_?param")
_OTHER_DATA = re.compile(r"pose|extrinsic|traj|time|imu|depth")
_SETTINGS_WORD = re.compile(r"(seq)?info|recording|capture|dataset|sequence|session")
_FRAME_NUMBER = re.compile(r"\d{4,}")


class FolderCalibration(NamedTuple):
    """What the files say, and `--intrinsics` over them."""

    lens: Lens | None
    depth_unit: float | None
    """Metres per stored unit."""
    fps: float | None


def find_calibration(
    options: ReadOptions, *folders: Path, camera: str = "", other_cameras: Sequence[str] = ()
) -> FolderCalibration:
    """Return what the files in the folders say about a camera. Those named for other cameras do not count."""
    wanted = camera_words(camera)
    foreign = frozenset().union(*map(camera_words, other_cameras)) - wanted
    files = {path: name for path, name in _named_files(folders, wanted) if not name & foreign}
    found = []
    if options.intrinsics:
        found.append(FolderCalibration(*given_calibration(str(options.intrinsics), camera)))
    try:
        if calibration := _own_calibration(files, camera):
            found.append(FolderCalibration(*calibration))
    except RecordingError:
        if not options.intrinsics:
            raise
    found += [
        _settings(path, wanted, options) for path, name in files.items() if _is_settings(path, name - wanted)
    ]
    lens, unit, fps = (next(filter(None, values), None) for values in zip(*found, [None] * 3, strict=True))
    return FolderCalibration(lens, unit, fps)


def calibration_files(*folders: Path) -> list[Path]:
    """Return the files that `find_calibration` may open for any camera, without opening one."""
    return [
        path
        for folder in dict.fromkeys(folders)
        for path in _small_files(folder)
        if _is_calibration(path) or names_only_a_camera(path.stem) or _is_settings(path, _name_of(path))
    ]


def _small_files(folder: Path) -> list[Path]:
    return sorted(p for p in folder.iterdir() if p.suffix.lower() in _SUFFIXES and not p.name.startswith("."))


def _name_of(path: Path) -> Words:
    return frozenset(word for word in camera_words(path.stem) if not GENERAL_WORD.fullmatch(word))


def _named_files(folders: Sequence[Path], camera: Words) -> Iterator[tuple[Path, Words]]:
    """Yield the small files of no frame and no other camera, with the words that may name a camera."""
    for folder in dict.fromkeys(folders):
        for path in _small_files(folder):
            of_a_frame = any(number.lstrip("0") not in camera for number in _FRAME_NUMBER.findall(path.stem))
            if not of_a_frame and not different_cameras(name := _name_of(path), camera):
                yield path, name | (camera_words(folder.name) & camera)


def _is_calibration(path: Path) -> bool:
    name = path.stem.lower()
    in_folder = CALIBRATION_FOLDER.fullmatch(path.parent.name) and "meta" not in path.parent.name.lower()
    named = _CALIBRATION.search(name) or "k" in words(name) or in_folder
    is_image = path.suffix == ".npy" and name[-3:].isdecimal()
    return bool(named) and not _OTHER_DATA.search(name) and not is_image


def _is_named_for(path: Path, camera: Words) -> bool:
    """Tell whether a file's whole name is the camera's, as `left.yaml`, or `cam.txt` for any."""
    return names_only_a_camera(path.stem) and camera_words(path.stem) <= camera


def _is_settings(path: Path, name: Words) -> bool:
    """Tell `meta.json`, `camera_info.yaml` or `depth_scale.txt` from labels and results."""
    if path.suffix.lower() == ".npy":
        return False
    named = all(map(_SETTINGS_WORD.fullmatch, name))
    return named or _is_calibration(path) or field_of(path.stem)[0] in ("fps", "depth_scale")


def _own_calibration(files: dict[Path, Words], camera: str) -> Calibration | None:
    """Read the file whose name fits the camera best, passing over those that hold none."""
    wanted = camera_words(camera)
    found, errors = [], []
    paths = [path for path in files if _is_calibration(path) or _is_named_for(path, wanted)]
    for path in [path for path in paths if role_of(path.name) == "color"] or paths:
        try:
            found.append((files[path], (path.name, load_calibration(path, camera))))
        except RecordingError as error:
            errors += [(files[path], error)] * _is_calibration(path)  # `wrist.csv` may be a robot's log
    best = dict(best_matches(found, wanted) or [item for _, item in found])
    for name, failure in errors:
        if not found or (name & wanted and not any(other & wanted for other, _ in found)):
            raise type(failure)(f"{failure} --intrinsics replaces the file.") from failure
    if len({(round(each.lens.camera.fx), round(each.lens.camera.cx)) for each in best.values()}) > 1:
        raise RecordingError(f"{' and '.join(best)} hold different intrinsics. Name one with --intrinsics.")
    return next(iter(best.values()), None)


def _settings(path: Path, camera: Words, options: ReadOptions) -> FolderCalibration:
    """Read a file that need not hold a camera, or be readable at all. `fps.txt` may hold the number alone."""
    sections: Sections = {}
    lens = None
    with suppress(RecordingError):
        document = load_document(path)
        if field_of(path.stem)[0] and (number := parse_number(path.read_text("utf-8-sig").strip())):
            document = {path.stem: number}
        sections = sections_of(document, camera)
        lens = (
            None if _is_calibration(path) or role_of(path.stem) == "depth" else stated_lens(sections, camera)
        )
    try:
        unit = None if options.depth_scale else stated_depth_unit(sections, camera)
    except RecordingError as error:
        raise RecordingError(f"{path.name}: {error} --depth-scale replaces it.") from error
    return FolderCalibration(lens, unit, stated_fps(sections, camera))
