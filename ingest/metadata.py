"""The `Video` record of an activity: which recording it is of, and how that was analysed."""

from dataclasses import asdict

import numpy as np
from pydantic import JsonValue

from affkg.activity import LONGEST_NAME, LONGEST_TEXT, Video
from affkg.files import source_text
from affkg.ingest.options import ExtractOptions
from affkg.ingest.recordings import Playback
from affkg.ingest.recordings.intrinsics import calibration_file

_DEFAULTS = ExtractOptions()
_EVEN_S = 0.002
"""Frames are evenly spaced if `frame / fps` gives every one's time to within this."""


def video_of(recording: Playback, options: ExtractOptions = _DEFAULTS) -> Video:
    """Describe a recording and the options of its analysis. This reads all of it once, for the digest."""
    seconds = recording.times_ns / 1e9
    is_even = np.abs(seconds - np.arange(len(seconds)) / recording.fps).max() <= _EVEN_S
    return Video(
        name=_valid_text(recording.name)[:LONGEST_NAME],
        frames=recording.frame_count,
        fps=recording.fps,
        width=recording.camera.width,
        height=recording.camera.height,
        digest=recording.digest,
        settings=_settings(options),
        times=None if is_even else seconds.round(6).tolist(),
        started=recording.source.started,
        source=source_text(recording.path) if recording.path else None,
        task=_valid_text(recording.source.task or "").strip() or None,
        sample_digest=recording.sample_digest,
    )


def _settings(options: ExtractOptions) -> dict[str, JsonValue]:
    """Return the options that are not at their defaults, with files by their names alone.

    A calibration file has its whole path, since the recording cannot be read again without it.
    """
    defaults = _flattened(_DEFAULTS)
    return {name: value for name, value in _flattened(options).items() if value != defaults[name]}


def _flattened(options: ExtractOptions) -> dict[str, JsonValue]:
    files = {"masks": options.masks, "tracks": options.tracks, "weights": options.weights}
    calibration = calibration_file(str(options.read.intrinsics)) if options.read.intrinsics else None
    settings = {
        **asdict(options.read),
        **({"intrinsics": source_text(calibration)} if calibration else {}),
        "perception": options.perception,
        "relations": options.relations,
        "seeds": [*options.seeds],
        "first_class": options.first_class,
        **{name: path and path.name for name, path in files.items()},
    }
    return {name: _valid_text(value) if isinstance(value, str) else value for name, value in settings.items()}


def _valid_text(text: str) -> str:
    """Return text that JSON can hold: a file's name may have bytes that are not UTF-8."""
    return text.encode(errors="replace").decode()[:LONGEST_TEXT]
