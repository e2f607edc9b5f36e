"""Clusters, and the attribute model."""

from functools import partial
from typing import Any, Literal

from fastapi import APIRouter

from affkg.api.knowledge_base import KnowledgeBase
from affkg.kg.learn.options import LearnOptions
from affkg.kg.predict.options import TrainOptions
from affkg.service import tasks
from affkg.service.context import Served
from affkg.service.jobs import Job
from affkg.service.replies import JsonBody, calls

router = APIRouter(tags=["learning"])


class RecutRequest(JsonBody):
    """Where to cut the hierarchy."""

    cut: float | str | None = None
    """A cosine distance, bic or aic. By default, the preset's."""


class LearnRequest(RecutRequest):
    """How to learn."""

    preset: str = LearnOptions.preset
    seed: int = 0


class EvaluateRequest(JsonBody):
    """What to score against."""

    labels: str
    """The path of a CSV file."""
    complete: bool = False
    baselines: bool = False


class TrainRequest(JsonBody):
    """What to train the attribute model on, and how."""

    table: str | None = None
    """The path of a labelled table. By default it learns from the graph."""
    examples: str | None = None
    """The path of a folder of pictures."""
    method: str = TrainOptions.method
    folds: int = TrainOptions.folds
    only: tuple[str, ...] = ()
    hold_out: Literal["object", "video"] = TrainOptions.hold_out
    features: str = "default"


class PredictRequest(JsonBody):
    """A picture, by its path."""

    image: str
    depth: str | None = None
    boxes: tuple[tuple[float, float, float, float], ...] = ()
    intrinsics: str | None = None
    """fx,fy,cx,cy, or the path of a calibration file."""
    depth_scale: float | None = None
    aligned: bool = False


@router.post("/learn", status_code=202, openapi_extra=calls("learn"))
def learn(body: LearnRequest, service: Served) -> Job:
    """Embed every interaction, and cluster them."""
    LearnOptions(**dict(body))
    method = partial(KnowledgeBase.learn, **dict(body))
    return service.jobs.submit("learn", "Learn clusters", partial(tasks.call, method=method))


@router.post("/recut", status_code=202, openapi_extra=calls("recut"))
def recut(body: RecutRequest, service: Served) -> Job:
    """Cluster the stored embeddings again."""
    method = partial(KnowledgeBase.recut, cut=LearnOptions(body.cut).cut)
    return service.jobs.submit("recut", "Cut the clusters again", partial(tasks.call, method=method))


@router.post("/evaluate", status_code=202, openapi_extra=calls("evaluate"))
def evaluate(body: EvaluateRequest, service: Served) -> Job:
    """Score the clusters and the named affordances."""
    keywords: dict[str, Any] = dict(body) | {"labels": service.folders.path(body.labels)}
    method = partial(KnowledgeBase.evaluate, **keywords)
    return service.jobs.submit("evaluate", "Evaluate", partial(tasks.call, method=method))


@router.post("/train", status_code=202, openapi_extra=calls("train"))
def train(body: TrainRequest, service: Served) -> Job:
    """Train the attribute model, and store it in the graph."""
    table = service.folders.path(body.table) if body.table else None
    examples = service.folders.tree(body.examples) if body.examples else None
    keywords: dict[str, Any] = dict(body) | service.networks | {"examples": examples}
    method = partial(KnowledgeBase.train, **keywords)
    return service.jobs.submit("train", "Train", partial(tasks.train, method=method, table=table))


@router.post("/predict", status_code=202, openapi_extra=calls("predict"))
def predict(body: PredictRequest, service: Served) -> Job:
    """Say what can be done with the objects in one picture. The job's file is the picture, annotated."""
    folders = service.folders
    paths: dict[str, Any] = {
        "image": folders.path(body.image),
        "depth": folders.path(body.depth) if body.depth else None,
        "intrinsics": folders.intrinsics(body.intrinsics),
    }
    method = partial(KnowledgeBase.predict, **dict(body) | service.networks | paths)
    task = partial(tasks.write, method=method, name="prediction.jpg", keyword="output")
    return service.jobs.submit("predict", "Predict", task, "interactive")
