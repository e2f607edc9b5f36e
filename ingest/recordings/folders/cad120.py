"""CAD-120 (Koppula, Gupta and Saxena): a folder of `RGB_n.png` and `Depth_n.png`, or an `<id>_rgbd.txt`."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.frames import Skeleton
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.folders.cad120_annotations import CAMERA, read_annotations, read_skeletons
from affkg.ingest.recordings.folders.counters import frame_slots
from affkg.ingest.recordings.folders.file_source import numbered_source
from affkg.ingest.recordings.folders.files import read_depth
from affkg.ingest.recordings.folders.names import frame_number, image_files
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.source import Color, Depth, Fetch, Source

TEXT_ENDING = "_rgbd.txt"

_MILLIMETRES_M = 0.00085, 0.0012
"""The units that the torso suggests for depth in millimetres: its joint lies behind the surface."""
_SAMPLES = 7
_VALUES = 1 + 4 * CAMERA.width * CAMERA.height
_LONGEST_LINE = 8 * _VALUES
_SUBJECT = re.compile(r"(Subject\d+)_rgbd_(images|rawtext)")


def matches(folder: Path) -> bool:
    """Tell whether the folder is one of the data set's videos."""
    in_tree = _SUBJECT.fullmatch(folder.parent.parent.name) or re.fullmatch(r"\d{10}", folder.name)
    return bool(in_tree) and any(folder.glob("RGB_*.png"))


def image_folder(text: Path) -> Path:
    """Return where the images of the same video as a text file would be."""
    return _branch(text.parent, "rgbd_images") / text.name.removesuffix(TEXT_ENDING)


def read(path: Path, options: ReadOptions) -> Source:
    """Index a video, which states no rate. The text is preferred for its depth, whose unit is documented."""
    video = path.name.removesuffix(TEXT_ENDING)
    annotation_folder, text = _companions(path, video)
    skeletons = read_skeletons(annotation_folder, video) if annotation_folder else {}
    source, numbers = _from_text(text) if text.is_file() else _from_images(path, skeletons, options)
    if annotation_folder:
        annotations = read_annotations(
            annotation_folder, video, {number: index for index, number in enumerate(numbers)}
        )
        source = replace(source, annotations=annotations)
    if skeletons:
        people = [{0: skeletons[number]} if skeletons.get(number) else {} for number in numbers]
        source = replace(source, skeletons=people.__getitem__)
    return replace(source, color_lens=Lens(CAMERA))


def files_of(path: Path) -> list[Path]:
    """Return what reading a video may open beside its own path."""
    video = path.name.removesuffix(TEXT_ENDING)
    annotation_folder, text = _companions(path, video)
    patterns = (f"{video}.txt", f"{video}_obj*.txt", "activityLabel.txt", "labeling.txt")
    return [
        text,
        *(file for pattern in patterns if annotation_folder for file in annotation_folder.glob(pattern)),
    ]


def _companions(path: Path, video: str) -> tuple[Path | None, Path]:
    """Return the folder of a video's annotations, and where its text file would be."""
    places = [_branch(path.parent, "annotations"), path.parent, path]
    annotation_folder = next(
        (place for place in places if place.is_dir() and any(place.glob(f"{video}[._][to]*"))), None
    )
    return annotation_folder, path if path.is_file() else _branch(
        path.parent, "rgbd_rawtext"
    ) / f"{video}{TEXT_ENDING}"


def _branch(activity: Path, kind: str) -> Path:
    """Return an activity's folder in another of the subject's trees."""
    subject = _SUBJECT.fullmatch(activity.parent.name)
    return activity.parent.with_name(f"{subject[1]}_{kind}") / activity.name if subject else activity


def _from_images(
    folder: Path, skeletons: Mapping[int, Skeleton], options: ReadOptions
) -> tuple[Source, list[int]]:
    files = image_files(folder)
    colors, depths = ([f for f in files if re.fullmatch(rf"{kind}_\d+", f.stem)] for kind in ("RGB", "Depth"))
    source = numbered_source("CAD-120", colors, depths, partial(read_depth, unit=0.001))
    if not options.depth_scale:
        unit = _unit_by_skeleton(depths, skeletons)
        if unit is None or not _MILLIMETRES_M[0] < unit < _MILLIMETRES_M[1]:
            if options.depth_optional:
                warnings = [
                    "The unit of its depth images is unknown, so they are left out. --depth-scale gives it."
                ]
                source = numbered_source("CAD-120", colors, None, read_depth)
                return replace(source, warnings=warnings), [*map(frame_number, source.color_files)]
            evidence = (
                f"the skeleton suggests about {unit:.2g}" if unit else "no skeleton confirms millimetres"
            )
            raise RecordingError(
                f"CAD-120 does not document the unit of its depth images, and {evidence}. Give the "
                "metres per unit with --depth-scale, or put the rawtext folder beside the images folder."
            )
    return source, [*map(frame_number, source.color_files)]


def _unit_by_skeleton(depths: list[Path], skeletons: Mapping[int, Skeleton]) -> float | None:
    """Return the metres per stored unit that the torso's distance and the value at its pixel suggest."""
    units = []
    for path in depths[:: max(1, len(depths) // _SAMPLES)]:
        with suppress(KeyError, IndexError, OverflowError, RecordingError):
            x, y, z = skeletons[frame_number(path)]["torso"]
            u, v = round(x / z * CAMERA.fx + CAMERA.cx), round(y / z * CAMERA.fy + CAMERA.cy)
            if min(u, v) >= 0 and (value := read_depth(path).values[v, u]):
                units.append(z / float(value))
    return float(np.median(units)) if units else None


def _from_text(path: Path) -> tuple[Source, list[int]]:
    numbers, offsets = [], []
    with path.open("rb") as file:
        while line := file.readline(_LONGEST_LINE):
            if len(line) > _VALUES and (number := re.match(rb"(\d{1,9}),", line)):
                numbers.append(int(number[1]))
                offsets.append(file.tell() - len(line))
    if not numbers:
        raise RecordingError(
            "No line holds a frame: its number, then R,G,B,depth for 640x480 pixels. Copy it again."
        )

    @contextmanager
    def open_lines() -> Iterator[Fetch]:
        with path.open("rb") as file:

            def fetch(index: int, shrink: int) -> tuple[Color, Depth | None]:
                file.seek(offsets[index])
                try:
                    values = np.fromstring(file.readline(_LONGEST_LINE).rstrip(b", \r\n"), np.int32, sep=",")
                    pixels = values[1:].reshape(CAMERA.height, CAMERA.width, 4)
                except ValueError as error:
                    raise RecordingError(f"The line of frame {numbers[index]} is damaged.") from error
                return pixels[..., :3].astype(np.uint8), Depth(pixels[..., 3], 0.001)

            yield fetch

    return Source("CAD-120", len(numbers), open_lines, frame_slots=frame_slots(np.array(numbers))), numbers
