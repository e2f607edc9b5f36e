"""Reading one picture, with its depth if it has any, as a recording of one frame."""

import io
import math
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from affkg.errors import InputError, RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.geometry.arrays import Array
from affkg.ingest.geometry.planes import estimate_up, normals
from affkg.ingest.geometry.view import View
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings import Playback, checks
from affkg.ingest.recordings.folders.calibration_files import find_calibration
from affkg.ingest.recordings.folders.files import depth_array, read_depth
from affkg.ingest.recordings.gravity import UpDirection
from affkg.ingest.recordings.images import check_size, decode_color
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.source import Depth, Source
from affkg.ingest.sampling import working_camera

MAX_FILE_BYTES = 128 * 2**20
"""A file is read whole, so a larger one is refused."""
MIN_SIDE_PX = 16
"""One of SAM's patches."""
ASSUMED_VIEW_DEGREES = 60
"""A usual camera's field of view along the longer side, for a picture with no intrinsics."""
_LEVEL_COSINE, _MIN_LEVEL_SHARE = 0.95, 0.04
"""A table or a floor: normals within 18 degrees of up, on this share of the picture."""
_MIN_UPRIGHT_COSINE = 0.35
"""From the picture's top to up: a camera that looks down by over 70 degrees may be facing a wall."""
_EXIF = {2: (0, 1, 0), 3: (0, 1, 1), 4: (0, 0, 1), 5: (1, 0, 0), 6: (1, 1, 0), 7: (1, 1, 1), 8: (1, 0, 1)}
"""For each orientation, whether to transpose, then to reverse the columns, and to reverse the rows."""


@dataclass(frozen=True)
class Photo:
    """A picture the right way up."""

    color: Array
    """(height, width, 3), RGB, white where the file is transparent."""
    opacity: Array | None = None
    orientation: int = 1
    """EXIF's number for how the file's pixels were turned."""


def read_photo(image: Path | str | Array) -> Photo:
    """Read a file, or take grey, RGB or RGBA bytes. Raises `InputError` if it is no usable picture."""
    try:
        pixels, orientation = (image, 1) if isinstance(image, np.ndarray) else _decoded(Path(image))
        if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (1,), (3,), (4,)):
            raise InputError(f"It is {pixels.dtype} of shape {pixels.shape}. Give grey, RGB or RGBA bytes.")
        check_size(*pixels.shape[1::-1])
        if min(pixels.shape[:2]) < MIN_SIDE_PX:
            raise InputError(f"It is under {MIN_SIDE_PX} pixels a side. Give a larger one.")
    except InputError as error:
        raise InputError(f"Cannot use the picture{_named(image)}. {error}") from error
    pixels = _upright(np.atleast_3d(pixels), orientation)
    if pixels.shape[2] < 4:
        return Photo(pixels.repeat(3, axis=2) if pixels.shape[2] == 1 else pixels, None, orientation)
    white = Image.new("RGB", pixels.shape[1::-1], "white")
    white.paste(layer := Image.fromarray(pixels), mask=layer)
    return Photo(np.array(white), pixels[..., 3], orientation)


def as_recording(
    photo: Photo, image: Path | str | Array, depth: Path | str | Array | None, options: ReadOptions
) -> tuple[Playback, bool]:
    """Return the recording, and whether its intrinsics are known: given, or in a file near the picture."""
    name = "picture" if isinstance(image, np.ndarray) else Path(image).stem[:255]
    ranges, lens, (height, width) = None, None, photo.color.shape[:2]
    try:
        if depth is not None:
            ranges, lens = _depth(photo, image, depth, options)
        focal = max(width, height) / 2 / math.tan(math.radians(ASSUMED_VIEW_DEGREES) / 2)
        guess = Lens(Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2))
        pair = photo.color, ranges
        source = Source(
            "picture",
            1,
            lambda: nullcontext(lambda *_: pair),
            color_lens=lens or guess,
            up=lambda _: _up_from_planes(recording),
        )
        recording: Playback = Playback(name, source, replace(options, intrinsics=None))
        return recording, lens is not None
    except InputError as error:
        raise InputError(f"Cannot use the depth{_named(depth)}. {error}") from error


def _up_from_planes(recording: Playback) -> UpDirection | None:
    """Return which way is up, if the picture looks upright: if it shows a table or a floor below the camera.

    Otherwise perception asks a network about each quarter turn, which takes longer than all the rest.
    """
    if not recording.has_depth:
        return None
    (frame,) = recording.frames([0], camera := working_camera(recording.camera))
    up = estimate_up(view := View(frame, camera))
    facing, known = normals(view)
    level_share = np.mean(known & (facing @ up > _LEVEL_COSINE))
    x, y, z = up.tolist()
    is_upright = level_share > _MIN_LEVEL_SHARE and -y > _MIN_UPRIGHT_COSINE
    return UpDirection((x, y, z), "the picture's planes") if is_upright else None


def _depth(
    photo: Photo, image: Path | str | Array, depth: Path | str | Array, options: ReadOptions
) -> tuple[Depth, Lens | None]:
    files = [Path(file).absolute() for file in (image, depth) if not isinstance(file, np.ndarray)]
    folders = [file.parent for file in files]
    if len(set(folders)) == 2 and folders[0].parent == folders[1].parent:
        folders.append(folders[0].parent)
    try:
        if isinstance(depth, np.ndarray):
            values = depth_array(depth)
        else:
            values = read_depth(_checked(Path(depth))).values
        lens, unit, _ = find_calibration(options, *folders)
    except (OSError, ValueError) as error:
        raise InputError(f"It is unreadable ({error}). Save it again, as 16-bit PNG or .npy.") from error
    # A depth file has no orientation of its own. One of the stored colour's shape lies as that does.
    turned = _upright(values, photo.orientation)
    if photo.orientation in _EXIF and checks.same_shape(turned.shape[::-1], photo.color.shape[1::-1]):
        values, lens = turned, lens and _upright_lens(lens, photo)
    return Depth(values, None if values.dtype.kind == "f" else unit), lens


def _checked(path: Path) -> Path:
    if not path.is_file():
        raise InputError("It is not a file. Check the path.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"It is larger than the limit of {MAX_FILE_BYTES >> 20} MiB. Scale it down.")
    return path


def _decoded(path: Path) -> tuple[Array, int]:
    try:
        data = _checked(path).read_bytes()
        color = decode_color(data)
        with Image.open(io.BytesIO(data)) as image:
            # Pillow turns a TIFF by itself.
            orientation = 1 if image.format == "TIFF" else image.getexif().get(ExifTags.Base.Orientation, 1)
            return np.array(image.convert("RGBA")) if image.has_transparency_data else color, orientation
    except (OSError, SyntaxError) as error:
        raise RecordingError(f"It is unreadable ({error}). Check the file, or save it again.") from error


def _upright(pixels: Array, orientation: int) -> Array:
    transposed, across, down = _EXIF.get(orientation, (0, 0, 0))
    pixels = pixels.swapaxes(0, 1) if transposed else pixels
    return np.ascontiguousarray(pixels[:: -1 if down else 1, :: -1 if across else 1])


def _upright_lens(lens: Lens, photo: Photo) -> Lens:
    (transposed, across, down), (height, width) = _EXIF[photo.orientation], photo.color.shape[:2]
    stored = (height, width) if transposed else (width, height)
    stored_camera = checks.fitted_lens(lens, *stored, "colour", lambda _: None).camera
    fx, fy, cx, cy = (
        (stored_camera.fy, stored_camera.fx, stored_camera.cy, stored_camera.cx)
        if transposed
        else (stored_camera.fx, stored_camera.fy, stored_camera.cx, stored_camera.cy)
    )
    camera = Camera(width, height, fx, fy, width - 1 - cx if across else cx, height - 1 - cy if down else cy)
    return replace(lens, camera=camera)


def _named(source: object) -> str:
    return f" {source}" if isinstance(source, Path | str) else ""
