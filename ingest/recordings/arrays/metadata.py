"""Finding a camera's intrinsics, times, rate, depth unit and task among arrays and attributes."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.arrays.store import StoredArray, join
from affkg.ingest.recordings.calibration_fields import sections_of
from affkg.ingest.recordings.folders.calibration_files import (
    FolderCalibration,
)
from affkg.ingest.recordings.intrinsics import calibration_from
from affkg.ingest.recordings.lens import Lens
from affkg.ingest.recordings.stated_values import stated_depth_unit
from affkg.ingest.recordings.stream_keys import is_derived, key_camera, listed, names_color, names_depth
from affkg.ingest.recordings.stream_names import words

# Each is matched against the words of a key's last part, joined by spaces.
_INTRINSICS = re.compile(r".*\bintrinsics?\b.*|(.* )?(k|(cam|camera) matrix|fx)|k .*")
_TIMES = re.compile(r"(.* )?(time ?stamps?|stamps?|times?)( .*)?|ts?( [mun]?s)?")
_RATE = re.compile(r"(.* )?(fps|frame ?rate)|(control )?(freq|frequency|hz|rate)( hz)?")
_UNIT = re.compile(r"(.* )?depth (scale|units?|factor)( .*)?")
_TASK = re.compile(
    r"(natural )?(task|lang|language|instruction|prompt)s?( (instruction|description|name|text|raw)s?)?"
)
_GENERIC = re.compile(
    r"intrinsics?|k|matrix|fx|cv|info|meta(data)?|params?|parameters|calib(ration)?|"
    r"time(stamp)?s?|stamps?|ts?|[mun]?s|sec(ond)?s?|unix|capture"
)
_LENS_FIELD = re.compile(r"f[xy]|c[xy]|pp[xy]|width|height|dist(ortion)?(_coeff\w*|_model)?|coeffs|D")
_MAX_BYTES, _MAX_NESTING = 2**16, 5
_RATES = 0.001, 10_000


class Metadata:
    """The values of one episode that may describe one of its cameras."""

    def __init__(
        self,
        values: Mapping[str, Any],
        color_key: str,
        cameras: list[str],
        rows: Mapping[int, int] | None = None,
    ) -> None:
        """Keep what names no other camera.

        Args:
            values: Attributes and `StoredArray`s by key. JSON is looked into.
            color_key: The chosen camera's colour.
            cameras: The names of all cameras.
            rows: Where episodes share arrays, this one's first row by the length of the array.
        """
        self._camera, self._rows = set(key_camera(color_key, _GENERIC)), rows
        self._others = [found for key in cameras if (found := set(key_camera(key, _GENERIC))) != self._camera]
        self._values = {
            key: value
            for key, value in _flattened(values, "", 0)
            if not is_derived(key)
            and not any(other - self._camera and other <= set(words(key)) for other in self._others)
        }

    def time_keys(self) -> list[str]:
        """Return the keys that may hold the camera's timestamps."""
        return self._of_camera(_TIMES)

    def value(self, key: str) -> Any:
        """Return an attribute or a `StoredArray`, or None."""
        return self._values.get(key)

    def array(self, key: str) -> StoredArray | None:
        """Return an array, or an attribute that is a list of numbers as one."""
        value = self._values.get(key)
        if isinstance(value, list) and all(isinstance(item, int | float) for item in value):
            value = np.array(value)
        if isinstance(value, np.ndarray):
            return StoredArray(value.shape, value.dtype, value.__getitem__)
        return value if isinstance(value, StoredArray) else None

    def fps(self) -> float | None:
        """Return the stated frames a second."""
        rates = (_number(self._small(key)) for key in self._named(_RATE) if "audio" not in words(key))
        return next((rate for rate in rates if rate and _RATES[0] < rate < _RATES[1]), None)

    def calibration(self, depth_key: str | None, options: ReadOptions) -> FolderCalibration:
        """Return the intrinsics, depth unit and rate, without reading what the options replace."""
        return FolderCalibration(
            None if options.intrinsics else self._lens(),
            self._depth_unit(depth_key) if depth_key and not options.depth_scale else None,
            self.fps(),
        )

    def task(self) -> str | None:
        """Return the instruction in words, or else the task's name."""
        keys = sorted(self._named(_TASK), key=lambda key: "name" in words(key))
        return next(filter(None, (_text(self._small(key)) for key in keys)), None)

    def _lens(self) -> Lens | None:
        """Return the colour camera's intrinsics."""
        keys = self._of_camera(_INTRINSICS)
        keys = (
            [key for key in keys if names_color(key)] or [key for key in keys if not names_depth(key)] or keys
        )
        lenses = {key: lens for key in keys if (lens := self._lens_at(key))}
        if len({round(lens.camera.fx) for lens in lenses.values()}) > 1:
            raise RecordingError(
                f"{listed(list(lenses))} differ. Give the colour camera's with --intrinsics."
            )
        return next(iter(lenses.values()), None)

    def _depth_unit(self, depth_key: str) -> float | None:
        beside = [
            key for name in ("unit", "units", "scale") if (key := join(depth_key, name)) in self._values
        ]
        for key in [*beside, *self._named(_UNIT)]:
            value = self._small(key)
            stated = sections_of({"depth_scale": _text(value) or _number(value)}, frozenset())
            if unit := stated_depth_unit(stated, frozenset()):
                return unit
        return 0.001 if "mm" in words(depth_key) else None

    def _named(self, pattern: re.Pattern[str]) -> list[str]:
        """Return the keys whose last part fits, with those that name the camera first."""
        keys = [key for key in self._values if pattern.fullmatch(" ".join(words(key.rpartition("/")[2])))]
        return sorted(keys, key=lambda key: not (self._camera and self._camera <= set(words(key))))

    def _of_camera(self, pattern: re.Pattern[str]) -> list[str]:
        """Return the keys that name the camera, else those that name nothing, else any if it is alone."""
        keys = self._named(pattern)
        keys += [key for key in self._values if key not in keys and self._in_group(key, pattern)]
        by_words = {key: set(key_camera(key, _GENERIC)) for key in keys}
        return (
            [key for key in keys if self._camera and by_words[key] == self._camera]
            or [key for key in keys if not by_words[key]]
            or ([] if self._camera or self._others else self._named(pattern))
        )

    def _in_group(self, key: str, pattern: re.Pattern[str]) -> bool:
        """Tell whether a key is like `intrinsics/wrist`."""
        group, _, name = key.rpartition("/")
        return bool(pattern.fullmatch(" ".join(words(group.rpartition("/")[2]))) and key_camera(name))

    def _small(self, key: str) -> Any:
        """Return a value as lists, numbers and text. Of one that is stored for each frame, the first row."""
        value = self._values[key]
        if isinstance(value, StoredArray):
            if math.prod(value.shape[1:]) * value.dtype.itemsize > _MAX_BYTES:
                return None
            whole = value.dtype.kind in "uif" and value.shape in ((4,), (9,), (3, 3), (3, 4), (4, 4))
            row = self._rows.get(value.rows) if self._rows and value.rows > 1 else 0
            if row is None and not whole:
                return None
            value = value.read(slice(None) if whole else slice(row, (row or 0) + 1))
        return np.squeeze(value).tolist() if isinstance(value, np.ndarray | np.generic) else value

    def _lens_at(self, key: str) -> Lens | None:
        """Read a matrix, or `fx` and its like, with any size and distortion beside it."""
        group, _, name = key.rpartition("/")
        value = self._values[key]
        if (
            isinstance(value, StoredArray)
            and len(value.shape) == 3
            and value.rows == len(self._others) + 1 > 1
        ):
            return None  # one for each camera, in an order that is not stated
        beside = {
            other.rpartition("/")[2]: self._small(other)
            for other in self._values
            if other.rpartition("/")[0] == group and _LENS_FIELD.fullmatch(other.rpartition("/")[2])
        }
        with suppress(RecordingError):
            return calibration_from(beside if name == "fx" else beside | {"K": self._small(key)}).lens
        return None


def _flattened(values: Mapping[str, Any], group: str, level: int) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        key = join(group, str(name))
        text = _text(value) if isinstance(value, str | bytes) else None
        if text and text.startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                value = json.loads(text)
        if isinstance(value, dict) and level < _MAX_NESTING:
            yield from _flattened(value, key, level + 1)
        else:
            yield key, value


def _number(value: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        return None if isinstance(value, bool) else float(value)
    return None


def _text(value: Any) -> str | None:
    value = value[0] if isinstance(value, list) and value else value
    text = value.decode(errors="replace") if isinstance(value, bytes) else value
    return text.encode(errors="replace").decode().strip() if isinstance(text, str) else None
