"""The live streams that clients have open."""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from affkg.errors import AffkgError, LimitError
from affkg.service.replies import NotFoundError

if TYPE_CHECKING:
    from affkg.api.live_stream import LiveStatus, LiveStream

log = logging.getLogger(__name__)

MOST_STREAMS = 2
"""Each has networks of its own, about 1.5 GB."""
IDLE_S = 300
"""A stream that gets no frame for so long is closed, as its client has most likely gone."""


class StreamRegistry:
    """Streams by id."""

    def __init__(self) -> None:
        self._streams: dict[str, LiveStream] = {}
        self._last_frame: dict[str, float] = {}
        self._places = threading.Semaphore(MOST_STREAMS)
        self._closed = threading.Event()
        threading.Thread(target=self._end_idle, daemon=True).start()

    def open(self, start: Callable[[], LiveStream]) -> str:
        """Keep the stream that `start` returns, and return its id. Raises `LimitError` first if need be."""
        if not self._places.acquire(blocking=False):
            raise LimitError(f"{MOST_STREAMS} streams are open, which is the limit. Close one.")
        try:
            stream = start()
        except BaseException:
            self._places.release()
            raise
        id_ = secrets.token_hex(8)
        self._last_frame[id_], self._streams[id_] = time.monotonic(), stream
        return id_

    def all(self) -> dict[str, LiveStream]:
        """Return the open streams."""
        return dict(self._streams)

    def get(self, id_: str, *, for_frame: bool = False) -> LiveStream:
        """Return an open stream."""
        if (stream := self._streams.get(id_)) is None:
            raise NotFoundError(
                f"There is no stream {id_!r:.40}. One is closed after {IDLE_S} s with no frame. Open another."
            )
        if for_frame:
            self._last_frame[id_] = time.monotonic()
        return stream

    def end(self, id_: str) -> LiveStatus:
        """Store what a stream has been given, and close it."""
        stream = self.get(id_)
        if self._streams.pop(id_, None) is not None:
            self._last_frame.pop(id_, None)
            self._places.release()
        return stream.close()

    def close(self) -> None:
        """End every stream."""
        self._closed.set()
        self._end_older(float("inf"))

    def _end_idle(self) -> None:
        while not self._closed.wait(IDLE_S / 10):
            self._end_older(time.monotonic() - IDLE_S)

    def _end_older(self, moment: float) -> None:
        for id_ in self.all():
            try:
                if self._last_frame.get(id_, 0) < moment:
                    self.end(id_)
            except AffkgError as error:
                log.warning("A live stream ended badly. %s", error)
