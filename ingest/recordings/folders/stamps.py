"""Times written in file names or cells: Unix times, dates, times of day, and numbers with a unit."""

import re
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from affkg.ingest.recordings.folders import time_units
from affkg.ingest.recordings.source import Times

_SHORTEST_PERIOD_NS = 1_000_000
_HOUR_S = 3600

_FRACTION = r"(?:s?(?P<mark>[-_.,:])(?P<fraction>(?<=\.)\d+|\d{1,9}))"
_ZONE = r"(?P<zone>Z|\+\d\d:?\d\d|-\d\d:\d\d)?"
_DATE = r"(?P<year>20\d\d)[-_./]?(?P<month>\d\d)[-_./]?(?P<day>\d\d)[-_T ]{0,2}"
_UNPADDED_DATE = r"(?P<year>20\d\d)[-_./](?P<month>\d\d?)[-_./](?P<day>\d\d?)[-_T ]"
_CLOCK = r"(?P<hour>[01]\d|2[0-3]){0}(?P<minute>[0-5]\d){0}(?P<second>[0-5]\d)"
_UNPADDED_CLOCK = r"(?P<hour>\d\d?){0}(?P<minute>\d\d?){0}(?P<second>\d\d?)"
_FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)", re.ASCII | re.IGNORECASE)
    for form in (
        _UNPADDED_DATE + _UNPADDED_CLOCK.format("[-_.:hm]") + f"{_FRACTION}?{_ZONE}",
        _DATE + _CLOCK.format("[-_.:hm]?") + r"(?P<fraction>\d{3}|\d{6}|\d{9})" + _ZONE,
        _DATE + _CLOCK.format("[-_.:hm]?") + f"{_FRACTION}?{_ZONE}",
        r"(?P<number>(?P<epoch>1\d{9})(?:\d{3}){1,3}(?:\.\d+)?)",
        r"(?P<unix>1\d{9})" + f"{_FRACTION}?",
        _UNPADDED_CLOCK.format("[:hm]") + f"{_FRACTION}?",
        _CLOCK.format("[-_.]") + _FRACTION,
        _CLOCK.format("") + r"(?P<mark>[-_.])(?P<fraction>\d{3}|\d{6})",
        r"(?P<number>\d{1,19}(?:\.\d+)?)[_ ]?(?P<unit>[mun]?s|sec)(?![a-z])",
        r"(?P<number>\d{1,19}(?:\.\d+)?)",
    )
]
"""Tried in order. The last, a bare number, is a time only if some name gives it a fraction."""


class Stamps(NamedTuple):
    """The times in a sequence of texts."""

    times_ns: Times | None
    """None if they do not tell the frames apart, as whole seconds beside a frame counter."""
    remainders: list[str]
    """Each text without its time."""


def find_stamps(texts: Sequence[str]) -> Stamps | None:
    """Return the times of texts that all hold one in the same form. A date with no zone is taken as UTC."""
    coarse = None
    for form in _FORMS:
        if not all(map(form.search, texts)):
            continue
        for matches in zip(*map(form.finditer, texts), strict=False):
            times_ns = _times(matches)
            if times_ns is None and not {"year", "unix"} & form.groupindex.keys():
                continue
            remainders = [
                f"{match.string[: match.start()]}_{match.string[match.end() :]}" for match in matches
            ]
            if times_ns is not None:
                return Stamps(times_ns, remainders)
            coarse = coarse or Stamps(None, remainders)
        if coarse and len({*coarse.remainders}) == 1:
            break  # nothing else in the texts varies
    return coarse


def _times(matches: Sequence[re.Match[str]]) -> Times | None:
    """Return the times of one form's matches, or None if they cannot be those of a camera's frames."""
    parts = [match.groupdict("") for match in matches]
    try:
        times_ns = _number_times(parts) if "number" in parts[0] else _clock_times(parts)
    except ValueError:  # no such date
        return None
    if times_ns is None:
        return None
    step_ns = time_units.typical_step(np.unique(times_ns))
    coarse = step_ns >= time_units.SECOND_NS and len(np.unique(times_ns)) < len(times_ns)
    return times_ns if _SHORTEST_PERIOD_NS <= step_ns <= time_units.LONGEST_PERIOD_NS and not coarse else None


def _number_times(parts: Sequence[dict[str, str]]) -> Times | None:
    written, unit_ns = [part["number"] for part in parts], time_units.unit_named(parts[0].get("unit", ""))
    if "unit" in parts[0] or "epoch" in parts[0] or any("." in number for number in written):
        return time_units.to_nanoseconds([*map(Decimal, written)], unit_ns)
    return None


def _clock_times(parts: Sequence[dict[str, str]]) -> Times | None:
    seconds, fractions = [*map(_whole_seconds, parts)], [part["fraction"] for part in parts]
    after_point = all(part.get("mark", "") in ".," for part in parts)
    times_ns = time_units.join_fractions(seconds, fractions, after_point)
    if any(fractions) and not after_point:
        last_digit_ns = time_units.SECOND_NS / 10 ** max(map(len, fractions))
        step_ns = time_units.typical_step(np.unique(times_ns))
        strided = (
            len(set(seconds)) == 1 and last_digit_ns >= 10**6 and len(set(np.diff(np.sort(times_ns)))) == 1
        )
        if strided or step_ns <= last_digit_ns or step_ns < time_units.PERIODS_NS.start:
            return None  # the digits count frames
    if {"year", "unix"} & parts[0].keys():
        return times_ns
    counts_frames = parts[0].get("mark") and max(seconds) < _HOUR_S and len(set(seconds)) == len(seconds)
    return None if counts_frames else time_units.over_midnight(times_ns)


def _whole_seconds(part: dict[str, str]) -> int:
    """Return the seconds since 1970, or since midnight if there is no date."""
    if "unix" in part:
        return int(part["unix"])
    date = (int(part.get(name, epoch)) for name, epoch in (("year", 1970), ("month", 1), ("day", 1)))
    clock = (int(part[name]) for name in ("hour", "minute", "second"))
    text = "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*date, *clock)
    return int(datetime.fromisoformat(text + (part.get("zone") or "Z").upper()).timestamp())
