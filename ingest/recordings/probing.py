"""Looking at a few pairs of a recording, as it is opened."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.recordings.checks import Warn
from affkg.ingest.recordings.source import Color, Depth, Fetch

SMALLEST = 8
"""The most that a decoder shrinks colour by."""

_SAMPLES = 5
"""Changing it changes `sample_digest`, and so loses the videos that version 0.3.0 stored."""
_DAMAGED_AT_THE_START = 5
"""A recording that begins with so many damaged pairs is taken to be unreadable."""


def first_intact(fetch: Fetch, count: int) -> tuple[Color, Depth | None]:
    """Return the first pair that can be decoded, or raise the very first one's `RecordingError`."""
    errors = []
    for index in range(min(count, _DAMAGED_AT_THE_START)):
        try:
            return fetch(index, 1)
        except RecordingError as error:
            errors.append(error)
    raise errors[0]


def count_to_last_intact(fetch: Fetch, total: int, warn: Warn) -> int:
    """Return the number of pairs without the last ones, which a killed recorder leaves half written."""
    for count in range(total, 0, -1):
        with suppress(RecordingError):
            fetch(count - 1, SMALLEST)
            break
    if count < total:
        warn(f"The last {total - count} of its {total} pairs are damaged, and are left out.")
    return count


def samples(fetch: Fetch, count: int, shrink: int) -> Iterator[tuple[Color, Depth | None]]:
    """Yield the intact ones among five pairs at even steps from the first to the last."""
    for index in np.unique(np.linspace(0, count - 1, _SAMPLES).astype(int)):
        with suppress(RecordingError):
            yield fetch(int(index), shrink)
