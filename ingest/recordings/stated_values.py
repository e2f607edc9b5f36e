"""The depth unit and the frame rate that a calibration or settings file states."""

import re

from affkg.errors import RecordingError
from affkg.ingest.recordings.calibration_fields import Sections
from affkg.ingest.recordings.stream_names import Words, best_matches, names_only_a_camera
from affkg.tables import parse_number

_LENGTHS_M = {
    r"m|met(er|re)s?": 1.0,
    r"cm|centimet(er|re)s?": 0.01,
    r"mm|millimet(er|re)s?": 0.001,
    r"[uµμ]m|micromet(er|re)s?": 1e-6,
}
_COARSEST_UNIT_M = 0.02
"""No camera stores depth in larger steps, so a scale from here to 1 is in millimetres, as BOP's is."""
_RESIZE_FACTORS = 0.01, 100
"""A bare `scale_factor` between these resizes images."""
_RATES_FPS = 0.001, 10_000
_STREAM_WORDS = frozenset({"color", "depth", "rgbd", "video", "recording", "capture", "dataset", "sequence"})


def stated_depth_unit(sections: Sections, camera: Words) -> float | None:
    """Return the metres per stored unit. Raises `RecordingError` for a value that is no unit, or for two."""
    is_bop = any("bop_matrix" in fields for fields in sections.values())
    found = []
    for name, fields in sections.items():
        scales = [
            text
            for text in fields.get("scale", [])
            if "depth" in name or (name <= camera and _is_no_resize(text))
        ]
        stated = [(text, False) for text in fields.get("depth_scale", []) + scales]
        stated += [(text, True) for text in fields.get("depth_scale_mm", [])]
        found += [(name - _STREAM_WORDS, each) for each in stated]
    chosen = best_matches(found, camera) or [each for _, each in found if len(found) == 1]
    # Beside a scale, a word such as `meters` says what the scale gives, not what is stored.
    chosen = [(text, in_mm) for text, in_mm in chosen if parse_number(text) not in (None, 1)] or chosen
    units = {_metres(text, in_mm, is_bop) for text, in_mm in chosen} - {None}
    if len({f"{unit:.4g}" for unit in units}) > 1:
        raise RecordingError("It states several depth units. Keep the true one.")
    return next(iter(units), None)


def stated_fps(sections: Sections, camera: Words) -> float | None:
    """Return the colour camera's frames a second, if exactly one plausible rate is stated."""
    rates = {name: fields["fps"] for name, fields in sections.items() if "fps" in fields}
    rates = {name: rate for name, rate in rates.items() if "depth" not in name} or rates
    found = [
        (rest, parse_number(str(rate)))
        for name, rate in rates.items()
        if (rest := name - _STREAM_WORDS) <= camera or names_only_a_camera(" ".join(rest))  # not an IMU's
    ]
    plausible = {
        rate for rate in best_matches(found, camera) if rate and _RATES_FPS[0] < rate < _RATES_FPS[1]
    }
    return plausible.pop() if len(plausible) == 1 else None


def _is_no_resize(text: str) -> bool:
    return not _RESIZE_FACTORS[0] < (parse_number(text) or 1) < _RESIZE_FACTORS[1]


def _metres(text: str, in_mm: bool, is_bop: bool) -> float | None:
    """Read `0.001`, `1000`, `mm` or `0.25 mm`. A scale of 1 only says that depth is in its usual unit."""
    for name, metres in _LENGTHS_M.items():
        written = re.fullmatch(rf"(\S*?) ?(?:{name})", text.strip().lower())
        if written and (count := parse_number(written[1] or "1")) and count > 0:
            return count * metres
    scale = parse_number(text)
    if scale == 0 or (scale == 1 and not (in_mm or is_bop)):
        return None
    if scale and 1e-9 < scale < 1e9:
        if in_mm or _COARSEST_UNIT_M < scale < (1 / _COARSEST_UNIT_M if is_bop else 1):
            return scale / 1000
        if not 1 < scale < 1 / _COARSEST_UNIT_M:
            return min(scale, 1 / scale)
    raise RecordingError(
        f"Its depth scale {text[:40]!r} is no unit. Write the metres per unit, as 0.001 for mm."
    )
