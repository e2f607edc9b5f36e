"""Affordances from how things look."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from affkg.api.session import File, Session, optional_path
from affkg.ingest.options import Device
from affkg.kg.predict.options import TrainOptions
from affkg.settings import external_uri

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from affkg.api.prediction import Predictions, Training


class PredictingMethods(Session):
    """Training the attribute model, and asking it."""

    def train(
        self,
        *,
        table: File | None = None,
        examples: File | None = None,
        method: str = TrainOptions.method,
        folds: int = TrainOptions.folds,
        only: Sequence[str] = (),
        hold_out: Literal["object", "video"] = TrainOptions.hold_out,
        features: str = "default",
        models: File | None = None,
        device: Device = "auto",
    ) -> Training:
        """Train the attribute model, from the graph or from a labelled `table`, and store it in the graph."""
        from affkg.api.prediction import train

        options = TrainOptions(method=method, folds=folds, only=tuple(only), hold_out=hold_out)
        return train(
            self.graph, options, table=optional_path(table), examples=optional_path(examples),
            features=features, models=optional_path(models), device=device, progress=self._progress
        )  # fmt: skip

    def predict(
        self,
        image: File | NDArray[np.uint8],
        depth: File | NDArray[np.generic] | None = None,
        *,
        boxes: Sequence[Sequence[float]] = (),
        intrinsics: str | Sequence[float] | None = None,
        depth_scale: float | None = None,
        aligned: bool = False,
        output: File | None = None,
        models: File | None = None,
        device: Device = "auto",
    ) -> Predictions:
        """Say what can be done with the objects in one picture: a file, or an RGB array.

        It needs no videos and no training, and starts no Neo4j that has never been given a model.
        """
        from affkg.api.prediction import predict

        return predict(
            self.graph if self._needs_graph() else None,
            Path(image) if isinstance(image, str | PathLike) else image,
            Path(depth) if isinstance(depth, str | PathLike) else depth,
            boxes=boxes,
            intrinsics=intrinsics if isinstance(intrinsics, str | None) else ",".join(map(str, intrinsics)),
            depth_scale=depth_scale,
            aligned=aligned,
            output=optional_path(output),
            models=optional_path(models),
            device=device,
        )

    def _needs_graph(self) -> bool:
        """Say whether the graph may hold a model, or is at hand anyway to name similar objects."""
        from affkg.kg.server.local import LocalServer

        if self._graph or (self._workspace is None and external_uri()):
            return True
        server = LocalServer(self._workspace)
        return server.may_hold_model() or (server.home.exists() and server.status() is not None)
