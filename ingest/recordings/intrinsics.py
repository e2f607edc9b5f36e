"""Reading a calibration, from `--intrinsics` or from a file in any of the usual layouts."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.frames import Camera
from affkg.ingest.recordings.calibration_fields import Fields, Sections, sections_of
from affkg.ingest.recordings.images import mapped_array
from affkg.ingest.recordings.lens import Lens, lens_with_model
from affkg.ingest.recordings.number_text import text_document
from affkg.ingest.recordings.stated_values import stated_depth_unit, stated_fps
from affkg.ingest.recordings.stream_names import Words, best_matches, camera_words, places
from affkg.tables import parse_number

MAX_BYTES = 2**18

_FORMS = "Give a 3x3 camera matrix, or fx, fy, cx and cy, in pixels."
_PINHOLE = ("fx", "fy", "cx", "cy")
_DEPTH_WORDS = frozenset({"depth", "d", "ir", "infrared"})
_LONGEST_ROW = 32


class SeveralCamerasError(RecordingError):
    """A calibration holds several cameras, and nothing says which is meant."""


class Calibration(NamedTuple):
    """The colour camera, and what else such files sometimes say."""

    lens: Lens
    depth_unit: float | None = None
    """Metres per stored unit."""
    fps: float | None = None


def calibration_file(text: str) -> Path | None:
    """Return the file that the value of `--intrinsics` names, unless it is numbers."""
    if re.fullmatch(r"[-+\d.,;eE\s\[\]()]+", text):
        return None
    return Path(os.path.expanduser(text))  # noqa: PTH111, as `Path.expanduser` raises for an unknown user


def given_calibration(text: str, camera: str | None = None) -> Calibration:
    """Read the value of `--intrinsics`. `camera` is the name of the one to take from a file of several."""
    if path := calibration_file(text):
        return load_calibration(path, camera)
    try:
        return parse_calibration(text, "")
    except RecordingError as error:
        raise RecordingError(f"--intrinsics {text}: {error}") from error


def load_calibration(path: Path, camera: str | None = None) -> Calibration:
    """Read a file of JSON, YAML, `.npy` or plain text."""
    try:
        return calibration_from(load_document(path), camera)
    except RecordingError as error:
        raise type(error)(f"Intrinsics {path.name if path.exists() else path}: {error}") from error


def load_document(path: Path) -> Any:
    """Return a small file's content as dicts, lists and values."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise RecordingError(f"It is over {MAX_BYTES // 1024} KiB, too large for a calibration. {_FORMS}")
        if path.suffix.lower() == ".npy":
            return mapped_array(path).tolist()
        return _parse(path.read_text("utf-8-sig"), path.suffix.lower())
    except OSError as error:
        raise RecordingError(f"{error.strerror}. Give a file, or fx,fy,cx,cy.") from error
    except ValueError as error:
        raise RecordingError(f"It cannot be read ({error}). Save it again, as UTF-8 text or .npy.") from error


def parse_calibration(text: str, suffix: str) -> Calibration:
    """Read the text of a calibration file that has this suffix."""
    return calibration_from(_parse(text, suffix))


def calibration_from(document: Any, camera: str | None = None) -> Calibration:
    """Return the calibration of the named camera, or of the only colour camera, in a parsed document."""
    wanted = camera_words(camera or "")
    sections = sections_of(document, wanted)
    return Calibration(
        stated_lens(sections, wanted), stated_depth_unit(sections, wanted), stated_fps(sections, wanted)
    )


def stated_lens(sections: Sections, camera: Words) -> Lens:
    """Return the lens of the colour camera whose name fits `camera`."""
    names = [name for name, fields in sections.items() if _has_pinhole(fields)]
    names = [name for name in names if not name & _DEPTH_WORDS] or names
    if not names:
        raise RecordingError(f"It holds no camera. {_FORMS}")
    chosen = best_matches([(name - {"color"}, name) for name in names], camera) if camera else names
    if not chosen and len(names) == 1 and not (places(names[0]) and places(camera)):
        chosen = names
    chosen = [name for name in chosen if "color" in name] or chosen
    chosen = [name for name in chosen if not any(other < name for other in chosen)]
    lenses = {_lens(sections, name) for name in chosen}
    if len(lenses) == 1:
        return lenses.pop()
    listed = ", ".join(repr("_".join(sorted(name))) for name in (chosen or names)[:8])
    if lenses:
        raise SeveralCamerasError(
            f"It holds several cameras: {listed}. Choose one with --camera, or keep one."
        )
    raise RecordingError(f"It holds {listed}, but no camera {'_'.join(sorted(camera))!r}. Name one so.")


def _parse(text: str, suffix: str) -> Any:
    import yaml

    try:
        if text.lstrip().startswith("{") or suffix == ".json":
            return json.loads(text)
        if suffix in (".yaml", ".yml"):
            # The base loader builds only strings, lists and dicts, whatever the tags.
            return next(
                yaml.load_all(
                    text.replace("%YAML:1.0", "").replace("\N{NO-BREAK SPACE}", " "), yaml.BaseLoader
                ),
                {},
            )
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        detail = " ".join(str(error).split())
        raise RecordingError(f"It is not valid JSON or YAML ({detail}). Correct it.") from error
    return text_document(text)


def _has_pinhole(fields: Fields) -> bool:
    return fields.keys() >= set(_PINHOLE) or bool(fields.get("matrix") or fields.get("bop_matrix"))


def _lens(sections: Sections, name: Words) -> Lens:
    """Return one section's lens, with the image size of the nearest section around it that has one."""
    fields, size = sections[name], [0.0, 0.0]
    for outer in sorted((outer for outer in sections if outer <= name), key=len):
        sides = [sections[outer].get(side, 0) for side in ("width", "height")]
        stated = _numbers(sides if all(sides) else sections[outer].get("resolution", []))
        size = stated if len(stated) == 2 and all(stated) else size
    width, height = size
    if width % 1 or height % 1 or 0 < min(size) < 2:
        raise RecordingError(f"{width:g}x{height:g} is not an image size. Write it with no separators.")
    named = [fields[key] for key in _PINHOLE if key in fields]
    values = _numbers(named if len(named) == 4 else fields.get("matrix") or fields["bop_matrix"])
    distortion = fields.get("distortion") or fields.get("realsense_distortion")
    distortion = distortion or [fields.get(key, 0) for key in ("k1", "k2", "p1", "p2", "k3")]
    model = fields.get("distortion_model") or ("realsense_distortion" in fields and fields.get("model")) or ""
    camera = Camera(int(width), int(height), *_pinhole(values))
    return lens_with_model(camera, str(model), _numbers(distortion))


def _numbers(values: list[Any]) -> list[float]:
    """Return a list, or a list of rows, as flat numbers."""
    rows = (row if isinstance(row, list) else [row] for row in values[:_LONGEST_ROW])
    numbers = []
    for value in (value for row in rows for value in row[:_LONGEST_ROW]):
        text = "a list" if isinstance(value, list | dict) else str(value).strip()
        if (number := value if isinstance(value, float) else parse_number(text)) is None:
            raise RecordingError(f"It holds {text[:40]!r}, which is not a number. {_FORMS}")
        numbers.append(number)
    return numbers


def _pinhole(values: list[float]) -> tuple[float, float, float, float]:
    """Return fx, fy, cx, cy of those four, or of a 3x3, 3x4 or 4x4 matrix."""
    if len(values) == 4:
        return values[0], values[1], values[2], values[3]
    if len(values) in (9, 12, 16):
        matrix = np.reshape(values, (-1, 3 if len(values) == 9 else 4))[:3, :3]
        # Open3D stores columns.
        for (fx, _, cx), (below, fy, cy), last in (matrix.tolist(), matrix.T.tolist()):
            if below == 0 and last == [0, 0, 1]:
                return fx, fy, cx, cy
    raise RecordingError(f"Its {len(values)} numbers are not a camera matrix. {_FORMS}")
