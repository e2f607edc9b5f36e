"""Reading a calibration, from `--intrinsics` or from a file in any of the usual layouts."""

import json
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.images import mapped_array
from affkg.ingest.recordings.lens import Lens, lens_with_model
from affkg.ingest.recordings.number_text import labelled_numbers

MAX_BYTES = 2**18

_FORMS = "Give a 3x3 camera matrix, or fx, fy, cx and cy, in pixels."
_MATRIX = (
    "intrinsicmatrix",
    "cameramatrix",
    "camk",
    "k",
    "intrinsics",
    "intrinsic",
    "cameraintrinsics",
    "mtx",
    "",
)
_DISTORTION = (
    "distortioncoefficients",
    "distortioncoeffs",
    "distcoeffs",
    "coeffs",
    "distortion",
    "dist",
    "d",
)
_NESTING, _MOST_SECTIONS = 3, 200


class Calibration(NamedTuple):
    """The colour camera, and what else such files sometimes say."""

    lens: Lens
    depth_unit: float | None = None
    fps: float | None = None


def given_calibration(text: str, camera: str | None = None) -> Calibration:
    """Read the value of `--intrinsics`."""
    if not re.fullmatch(r"[-+\d.,;eE\s\[\]()]+", text):
        # `Path.expanduser` raises for an unknown user.
        return load_calibration(Path(os.path.expanduser(text)))  # noqa: PTH111
    try:
        return calibration_from(labelled_numbers(text))
    except RecordingError as error:
        raise RecordingError(f"--intrinsics {text}: {error}") from error


def load_calibration(path: Path) -> Calibration:
    """Read JSON, YAML, `.npy` or plain text."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise RecordingError(f"It is over {MAX_BYTES // 1024} KiB, too large for a calibration. {_FORMS}")
        if path.suffix.lower() == ".npy":
            return calibration_from(mapped_array(path).tolist())
        return parse_calibration(path.read_text("utf-8-sig"), path.suffix.lower())
    except OSError as error:
        raise RecordingError(f"Intrinsics {path}: {error.strerror}. Give a file, or fx,fy,cx,cy.") from error
    except ValueError as error:
        raise RecordingError(
            f"Intrinsics {path.name} cannot be read ({error}). Save it again, as UTF-8 text or .npy."
        ) from error
    except RecordingError as error:
        raise RecordingError(f"Intrinsics {path.name}: {error}") from error


def parse_calibration(text: str, suffix: str) -> Calibration:
    """Read the text of a calibration file."""
    import yaml

    try:
        if text.lstrip().startswith("{") or suffix == ".json":
            return calibration_from(json.loads(text))
        if suffix in (".yaml", ".yml"):
            # The base loader builds only strings, lists and dicts, whatever the tags.
            return calibration_from(next(yaml.load_all(text.replace("%YAML:1.0", ""), yaml.BaseLoader), {}))
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise RecordingError(
            f"It is not valid JSON or YAML ({' '.join(str(error).split())}). Correct it."
        ) from error
    return calibration_from(labelled_numbers(text))


def calibration_from(document: Any) -> Calibration:
    """Find the colour camera in a parsed document."""
    if isinstance(document, list) and len(document) == 1 and isinstance(document[0], dict):
        document = document[0]
    try:
        sections = list(
            islice(_sections(document if isinstance(document, dict) else {"": document}), _MOST_SECTIONS)
        )
        found = [(name, lens) for name, fields in sections if (lens := _lens(fields, sections[0][1]))]
        colour = [lens for name, lens in found if re.search("colou?r|rgb", name)]
        lenses = set(colour or [lens for name, lens in found if "depth" not in name or len(found) == 1])
        if len(lenses) != 1:
            raise RecordingError(f"It holds {'several cameras' if lenses else 'no camera'}. {_FORMS}")
        extras = {key: value for _, fields in sections for key, value in fields.items()}
        scale, fps = _scalar(extras, "depthscale", "depthmapfactor", "depthunits"), _scalar(extras, "fps")
        if scale and "camk" in extras:
            scale /= 1000  # BOP's is in millimetres
    except (ValueError, TypeError, OverflowError) as error:
        raise RecordingError(f"It holds something that is not a number ({error}). {_FORMS}") from error
    unit = ReadOptions(depth_scale=scale).depth_unit if scale and 1e-9 < scale < 1e9 else None
    return Calibration(lenses.pop(), unit, fps if fps and 0.001 < fps < 10_000 else None)


def _sections(
    document: dict[Any, Any], name: str = "", level: int = 0
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each nested mapping, with keys such as `Camera.fx` and `image_width` reduced to their letters."""
    fields = {
        re.sub(r"[\W_]", "", str(key).rpartition(".")[2].lower()): value for key, value in document.items()
    }
    yield name, fields
    for key, value in fields.items():
        if isinstance(value, dict) and "data" not in value and level < _NESTING:
            yield from _sections(value, f"{name}/{key}", level + 1)
        elif isinstance(value, list) and re.fullmatch(r"(colou?r|rgb)\w*(intrinsics?|matrix|k)", key):
            yield f"{name}/{key}", {"k": value}


def _scalar(fields: dict[str, Any], *keys: str) -> float | None:
    return next((float(fields[key]) for key in keys if fields.get(key) not in (None, "")), None)


def _vector(fields: dict[str, Any], *keys: str) -> list[float]:
    for key in keys:
        value = fields.get(key)
        value = value.get("data") if isinstance(value, dict) else value  # ROS and OpenCV wrap their matrices
        if isinstance(value, list):
            return [float(x) for row in value[:32] for x in (row[:32] if isinstance(row, list) else [row])]
    return []


def _lens(fields: dict[str, Any], top: dict[str, Any]) -> Lens | None:
    named = [_scalar(fields, *keys) for keys in (["fx"], ["fy"], ["cx", "ppx"], ["cy", "ppy"])]
    values = [value for value in named if value is not None]
    if len(values) < 4 and not (values := _vector(fields, *_MATRIX)):
        return None
    known = top | fields
    size = [_scalar(known, side, f"image{side}", side[0]) or 0 for side in ("width", "height")]
    width, height = size if all(size) else (*_vector(known, "resolution"), 0, 0)[:2]
    if width % 1 or height % 1:
        raise RecordingError(f"{width:g}x{height:g} is not an image size. Write it with no separators.")
    distortion = _vector(fields, *_DISTORTION) or [
        _scalar(fields, k) or 0 for k in ("k1", "k2", "p1", "p2", "k3")
    ]
    model = fields.get("distortionmodel") or ("" if "coeffs" not in fields else fields.get("model", ""))
    return lens_with_model(Camera(int(width), int(height), *_pinhole(values)), str(model), distortion)


def _pinhole(values: list[float]) -> tuple[float, float, float, float]:
    if len(values) == 4:
        return values[0], values[1], values[2], values[3]
    if len(values) in (9, 12, 16):
        matrix = np.reshape(values, (-1, 3 if len(values) == 9 else 4))[:3, :3]
        # Open3D stores columns.
        for (fx, _, cx), (below, fy, cy), last in (matrix.tolist(), matrix.T.tolist()):
            if below == 0 and last == [0, 0, 1]:
                return fx, fy, cx, cy
    raise RecordingError(f"Its {len(values)} numbers are not a camera matrix. {_FORMS}")
