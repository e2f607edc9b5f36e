"""Storing a camera's frames as they come."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from affkg.api.session import File, Session, optional_path
from affkg.ingest.options import Device, ExtractOptions

if TYPE_CHECKING:
    from affkg.api.live_stream import LiveStream


class LiveMethods(Session):
    """Live streams."""

    def live(
        self,
        intrinsics: Any,
        name: str = "live",
        *,
        fps: float | None = None,
        models: File | None = None,
        device: Device = "auto",
    ) -> LiveStream:
        """Open a stream whose frames are analysed and stored as they come. The arguments are as for `Frames`.

        It returns once the networks and Neo4j are ready. Close it, or use it in a `with` block.
        """
        from affkg.api.live_stream import LiveStream

        options = self._with_own_categories(ExtractOptions(models=optional_path(models), device=device))
        return LiveStream(lambda: self.graph, intrinsics, name, fps, options)
