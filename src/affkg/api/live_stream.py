"""A live stream: a thread that analyses the frames that have come, and stores the result."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from affkg.errors import AffkgError, InputError, explain
from affkg.ingest.live.extractor import LiveExtractor, thinning_note
from affkg.ingest.live.intake import FrameQueue, Window
from affkg.ingest.networks import Networks
from affkg.ingest.options import ExtractOptions
from affkg.ingest.recordings.receiver import PairReceiver, TimedPair
from affkg.kg.database.graph import Graph
from affkg.kg.store.rehearsal import rehearse
from affkg.kg.store.videos import store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LiveStatus:
    """How far a stream has come."""

    name: str
    videos: list[str]
    """The ids of its parts so far."""
    received: int = 0
    analysed: int = 0
    dropped: int = 0
    """The pairs that would have been analysed, about ten a second, if the analysis had kept up."""
    answered_s: float = 0.0
    """The graph holds the stream up to so many seconds after its first pair."""
    lag_s: float = 0.0
    """From then to the latest pair."""
    notes: list[str] = field(default_factory=list)


class LiveStream(PairReceiver):
    """Takes pairs as `Frames` does. A camera never waits for it; a faster source does, and loses nothing."""

    def __init__(
        self,
        graph: Callable[[], Graph],
        intrinsics: Any,
        name: str,
        fps: float | None,
        options: ExtractOptions,
    ) -> None:
        super().__init__(intrinsics, name, fps)
        self._graph, self._options = graph(), options
        self._networks = Networks(options.models, options.device)
        self._networks.preload()
        rehearse(self._graph)
        self._queue, self._stored = FrameQueue(), LiveStatus(name, [])
        self._received, self._first_ns = 0, 0
        self._failure: BaseException | None = None
        self._is_closed = False
        self._worker = threading.Thread(target=self._work, name="affkg-live", daemon=True)
        self._worker.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def status(self) -> LiveStatus:
        """Return how far it has come, at once. Raises `AffkgError` if the analysis has failed."""
        self._raise_failure()
        stored, last = self._stored, self._last
        latest_s = (last.time_ns - self._first_ns) / 1e9 if last else 0.0
        notes = [thinning_note(stored.dropped, stored.analysed)] if stored.dropped else []
        return replace(
            stored, received=self._received, lag_s=round(latest_s - stored.answered_s, 3), notes=notes
        )

    def flush(self) -> LiveStatus:
        """Wait until all the pairs so far are in the graph."""
        self._queue.flush()
        return self.status()

    def close(self) -> LiveStatus:
        """Store what is left, and end the stream."""
        self._is_closed = True
        try:
            return self.flush()
        finally:
            self._queue.close()
            self._worker.join()

    def _keep(self, pair: TimedPair) -> None:
        self._raise_failure()
        if self._is_closed:
            raise InputError(f"The stream {self.name} is closed. Open another.")
        self._first_ns = self._first_ns if self._received else pair.time_ns
        self._received += 1
        self._queue.put(pair)

    def _raise_failure(self) -> None:
        if self._failure:
            raise AffkgError(
                f"The stream {self.name} has stopped; its first {self._stored.answered_s:g} s are stored. "
                f"{explain(self._failure)}"
            ) from self._failure

    def _work(self) -> None:
        extractor: LiveExtractor | None = None
        try:
            while window := self._queue.take():
                began = time.monotonic()
                if extractor is None:
                    extractor = LiveExtractor(self.name, window, self.source, self._options, self._networks)
                    self._store(extractor, window, new_part=True)
                else:
                    self._store(extractor, window, extractor.extend(window))
                self._queue.done(window, time.monotonic() - began)
        except Exception as error:  # It is raised in the thread that next uses the stream.
            self._failure = error
            self._queue.close()

    def _store(self, extractor: LiveExtractor, window: Window, new_part: bool) -> None:
        before, activity = self._stored, extractor.activity
        finished = before.videos if new_part else before.videos[:-1]
        video = activity.video.model_copy(update={"continues": finished[-1] if finished else None})
        stored = store(self._graph, activity.model_copy(update={"video": video}))
        self._stored = LiveStatus(
            self.name,
            [*finished, stored.video],
            analysed=before.analysed + len(window.pairs),
            dropped=before.dropped + window.dropped,
            answered_s=video.seconds(video.frames - 1),
        )
        if window.dropped and not before.dropped:
            log.warning("%s: The analysis is behind the camera, so it leaves frames out.", self.name)
