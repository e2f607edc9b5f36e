"""`affkg learn`: shapes out of the graph; the model, embeddings, clusters and their tree back in."""

from dataclasses import dataclass, field

import numpy as np

from affkg.errors import InputError
from affkg.kg.database.graph import Graph, Row, Transaction, statement
from affkg.kg.learn.clusters import cluster_properties, count_graphlets
from affkg.kg.learn.hierarchy import flat_clusters, hierarchy
from affkg.kg.learn.inference import Vectors
from affkg.kg.learn.model import train
from affkg.kg.learn.named import afford_named_clusters
from affkg.kg.learn.options import PRESETS, LearnOptions
from affkg.kg.learn.placing import store_embeddings, store_model, stored_model
from affkg.kg.shapes import Shape
from affkg.progress import Progress, no_progress

LARGEST_COMMIT = 100_000
"""Neo4j holds a transaction in memory. More graphlets than this follow their shapes after it, in batches."""
_DEFAULTS = LearnOptions()


@dataclass(frozen=True)
class Learned:
    """The counts of a run of learning, and the cosine distance at which it cut the tree."""

    graphlets: int
    shapes: int
    clusters: int
    cut: float
    dormant: list[str] = field(default_factory=list)
    """The user's labels that no cluster has at this cut. Their shapes keep them for a finer one."""


def learn(graph: Graph, options: LearnOptions = _DEFAULTS, progress: Progress = no_progress) -> Learned:
    """Train, embed and cluster every stored graphlet. Raises `InputError` if there are none."""
    with graph.writing(isolated=True) as tx:
        shapes = tx.run(statement("read_shapes", __package__), vectors=False)
        if not shapes:
            raise InputError(
                "There is nothing to learn from: no stored video shows an interaction. "
                "Run `affkg ingest` on a recording first, or see `affkg demo`."
            )
        parsed = [Shape.parse(shape["structure"]) for shape in shapes]
        trained = train(parsed, list(map(count_graphlets, shapes)), options.preset, options.seed, progress)
        store_embeddings(tx, shapes, trained.vectors, trained.saliences, progress)
        store_model(tx, trained.model.to_bytes(), options)
        return _cluster(tx, shapes, trained.vectors, options.cut, options.preset)


def recut(graph: Graph, cut: float | str | None = None) -> Learned:
    """Cluster the stored embeddings again, with no training. Raises `InputError` if there are none.

    The `cut` is as in `LearnOptions`.
    """
    LearnOptions(cut)
    with graph.writing(isolated=True) as tx:
        model, shapes = stored_model(tx), tx.run(statement("read_shapes", __package__), vectors=True)
        if not model or any(shape["vector"] is None for shape in shapes):
            raise InputError("There is no model that this affkg can use. Run `affkg learn` to train one.")
        vectors = np.array([shape.pop("vector") for shape in shapes], np.float32)
        return _cluster(tx, shapes, vectors, cut, model["preset"])


def _cluster(
    tx: Transaction, shapes: list[Row], vectors: Vectors, cut: float | str | None, preset: str
) -> Learned:
    counts = [count_graphlets(shape) for shape in shapes]
    tree, height = hierarchy(vectors, counts, PRESETS[preset].cut if cut is None else cut)
    clusters = cluster_properties(tree, shapes, vectors)
    links = [
        {"part": clusters[part]["id"], "whole": cluster["id"]}
        for branch, cluster in zip(tree, clusters, strict=True)
        for part in branch.children
    ]
    members = [
        {"shape": shape["id"], "cluster": cluster["id"], "label": shape["label"]}
        | ({} if shape["cluster"] else {"label": cluster["label"]})
        for shape, cluster in zip(shapes, (clusters[index] for index in flat_clusters(tree)), strict=True)
    ]
    tx.run(statement("clear_clusters", __package__))
    tx.run_batches(statement("clusters", __package__), clusters)
    tx.run_batches(statement("cluster_tree", __package__), links)
    tx.run_batches(statement("members", __package__), members)
    if sum(counts) <= LARGEST_COMMIT:
        tx.run(statement("settle"))
        tx.run(statement("delete_clusters"))
    tx.run(statement("learned", __package__), properties={"cut": height, "root": clusters[-1]["id"]})
    afford_named_clusters(tx)
    dormant = {shape["label"] for shape in shapes} - {None, *(cluster["label"] for cluster in clusters)}
    leaves = sum(cluster["leaf"] for cluster in clusters)
    return Learned(sum(counts), len(shapes), leaves, height, sorted(dormant))
