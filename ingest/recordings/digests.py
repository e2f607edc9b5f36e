"""What identifies a recording, whatever it is called and however it is cut or calibrated."""

import hashlib
from collections.abc import Buffer, Iterable, Iterator
from datetime import UTC
from threading import Event

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.recordings.source import Color, Depth, Source


def content_digest(source: Source, count: int, cancelled: Event | None = None) -> str:
    """Return the SHA-256 of the date, and of the times and images of the first `count` pairs.

    Raises `InterruptedError` soon after another thread sets `cancelled`.
    """
    started = source.started and source.started.astimezone(UTC).isoformat(timespec="seconds")
    digest = hashlib.sha256(f"{count} {started}".encode())
    if source.times_ns is not None:
        milliseconds = (source.times_ns[:count] - source.times_ns[0] + 500_000) // 1_000_000
        digest.update(milliseconds.astype("<i8").tobytes())
    for block in source.stored_bytes() if source.stored_bytes else _decoded_bytes(source, count):
        if cancelled and cancelled.is_set():
            raise InterruptedError
        digest.update(block)
    return digest.hexdigest()


def sample_digest(count: int, samples: Iterable[tuple[Color, Depth | None]]) -> str:
    """Return the SHA-256 of the number of pairs and of a few of them: the identity that 0.3.0 stored."""
    digest = hashlib.sha256(str(count).encode())
    for color, depth in samples:
        digest.update(color.tobytes() + (b"" if depth is None else depth.values.tobytes()))
    return digest.hexdigest()


def _decoded_bytes(source: Source, count: int) -> Iterator[Buffer]:
    with source.open() as fetch:
        for index in range(count):
            try:
                color, depth = fetch(index, 1)
            except RecordingError:
                yield f"damaged {index}".encode()
                continue
            yield np.ascontiguousarray(color).data
            if depth is not None:
                yield np.ascontiguousarray(depth.values).data
