"""A folder of label images, in which each value is one entity throughout."""

from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from affkg.errors import InputError
from affkg.ingest.frames import Camera
from affkg.ingest.masks import EntityInfo, MaskedFrame
from affkg.ingest.perception.supplied import numbering
from affkg.ingest.perception.supplied.legend import read_legend
from affkg.ingest.recordings import Playback
from affkg.ingest.recordings.checks import same_shape
from affkg.ingest.recordings.folders.names import image_files, main_sequence
from affkg.ingest.recordings.images import check_size
from affkg.ingest.recordings.resampling import FrameResampler

MAX_LABELS_IN_A_FRAME = 200
MAX_LABELS = 1000


class LabelImages:
    """The label images of one recording. `first_class` is as for `read_legend`.

    Raises:
        InputError: The folder, its labels.json or, once it is reached, an image cannot be used.
    """

    def __init__(self, folder: Path, recording: Playback, first_class: int | None = None) -> None:
        self._folder, self._recording = folder, recording
        try:
            files = main_sequence(image_files(folder))
            if not files:
                raise InputError(
                    "it holds no images. Put one label image for each frame in it, as PNG or .npy."
                )
            self._files = {index: path for path, index in numbering.from_names(files, recording).items()}
            self._legend = {0: None} | read_legend(folder, first_class)
        except OSError as error:
            raise InputError(
                f"Cannot read the masks in {folder}: {error.strerror}. Name a folder."
            ) from error
        except InputError as error:
            raise InputError(f"Cannot use the masks in {folder}: {error}") from error

    def nearest(self, indices: list[int]) -> list[int]:
        """Return the frames that have a label image and are nearest to `indices`, within their span."""
        known = np.array(sorted(index for index in self._files if indices[0] <= index <= indices[-1]))
        if not len(known):
            raise InputError(f"{self._folder} has no mask for the frames chosen. Widen --start and --end.")
        return [
            int(index) for index in np.unique(known[np.searchsorted((known[1:] + known[:-1]) / 2, indices)])
        ]

    def frames(self, indices: list[int], camera: Camera) -> Iterator[MaskedFrame]:
        """Yield the frames `self.nearest(indices)` with their labels."""
        recording = self._recording
        view = FrameResampler(camera, recording.lens, recording.undistorted, None, np.eye(4))
        assigned: dict[int, int] = {}
        identities: dict[int, EntityInfo] = {}
        for frame in recording.frames(self.nearest(indices), camera):
            path = self._files[frame.index]
            size = camera.width, camera.height
            values, inverse = np.unique(_resized(self._read(path), size), return_inverse=True)
            for value in values.tolist():
                identity = self._legend.get(value, EntityInfo(f"object-{value}", "object"))
                if identity and value not in assigned:
                    assigned[value] = len(assigned) + 1
                    identities = identities | {assigned[value]: identity}
            if len(values) > MAX_LABELS_IN_A_FRAME or len(assigned) > MAX_LABELS:
                raise InputError(
                    f"{path} brings more labels than the limit of {MAX_LABELS_IN_A_FRAME} a frame and "
                    f"{MAX_LABELS} in all. Save one flat value for each thing, with no blending, and keep "
                    "it from frame to frame."
                )
            table = np.array([assigned.get(value, 0) for value in values.tolist()], np.uint16)
            # Labels must not be blended, so they take the way that depth does.
            labels = view.depth(table[inverse].reshape(size[::-1]), 1).astype(np.uint16)
            yield MaskedFrame(frame, labels, identities)

    def _read(self, path: Path) -> NDArray[Any]:
        try:
            values = _decode(path)
        except (
            OSError,
            ValueError,
            SyntaxError,
            TokenError,
            InputError,
            Image.DecompressionBombError,
        ) as error:
            raise InputError(
                f"Cannot use the mask {path}: {str(error).rstrip('.')}. "
                "Save it as a PNG or .npy of whole numbers."
            ) from error
        camera = self._recording.camera
        if not same_shape((values.shape[1], values.shape[0]), (camera.width, camera.height)):
            raise InputError(
                f"{path} is {values.shape[1]}x{values.shape[0]} and the colour image is "
                f"{camera.width}x{camera.height}. Save masks that cover the whole image, with no padding."
            )
        return values


def _decode(path: Path) -> NDArray[Any]:
    if path.suffix.lower() == ".npy":
        values = np.lib.format.open_memmap(path, mode="r").squeeze()
        if values.ndim != 2 or values.dtype.kind not in "buif":
            raise ValueError(f"it is an array of shape {values.shape} and type {values.dtype}")
        check_size(values.shape[1], values.shape[0])
    else:
        with Image.open(path, formats=("PNG", "TIFF", "BMP", "PPM", "JPEG")) as image:
            if image.format == "JPEG":
                raise ValueError("JPEG blurs labels into each other")
            check_size(*image.size)
            values = np.asarray(image) if len(image.getbands()) == 1 else _colors(image)
    if values.dtype.kind == "f" and not (np.isfinite(values) & (values == np.round(values))).all():
        raise ValueError("it holds fractions")
    return np.asarray(np.maximum(values, 0), np.int64)


def _colors(image: Image.Image) -> NDArray[Any]:
    """Return 0xRRGGBB for each pixel, or the grey level of a grey one, and 0 where it is transparent."""
    red, green, blue, alpha = np.asarray(image.convert("RGBA")).astype(np.int32).transpose(2, 0, 1)
    return np.asarray(
        np.where((red == green) & (green == blue), red, red << 16 | green << 8 | blue) * (alpha > 0)
    )


def _resized(values: NDArray[Any], size: tuple[int, int]) -> NDArray[Any]:
    rows, columns = (
        ((np.arange(new) + 0.5) * old / new).astype(int)
        for old, new in zip(values.shape, size[::-1], strict=True)
    )
    return np.asarray(values[np.ix_(rows, columns)])
