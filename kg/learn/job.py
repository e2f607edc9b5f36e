"""`affkg learn`: shapes out of the graph; embeddings, clusters and their tree back in."""

from collections import Counter
from dataclasses import dataclass

from affkg.errors import InputError
from affkg.kg.ids import digest
from affkg.kg.learn.documents import document
from affkg.kg.learn.hierarchy import Branch, hierarchy
from affkg.kg.learn.options import LearnOptions
from affkg.kg.shapes import Shape
from affkg.kg.store.graph import Graph, Row, statement
from affkg.progress import Progress, silent

_DEFAULTS = LearnOptions()
_SHAPES_A_BATCH = 200


@dataclass(frozen=True)
class Learned:
    """How much a run learned from, and found."""

    graphlets: int
    shapes: int
    clusters: int


def learn(graph: Graph, options: LearnOptions = _DEFAULTS, progress: Progress = silent) -> Learned:
    """Embed and cluster every stored graphlet, in one transaction. Raises `InputError` if there are none."""
    with graph.writing() as tx:
        stored = tx.run(statement("read_shapes"))
        if not stored:
            raise InputError(
                "There is nothing to learn from: no stored video shows an interaction. "
                "Run `affkg ingest` on a recording first, or see `affkg demo`."
            )
        from affkg.kg.learn.graph2vec import embed  # gensim takes a second to load

        shapes = [Shape.parse(row["structure"]) for row in stored]
        counts = [sum(use["graphlets"] for use in row["uses"]) for row in stored]
        vectors = embed([document(shape) for shape in shapes], options.seed, progress)
        tree = hierarchy(vectors, counts, options.cut)
        clusters = _clusters(tree, stored, shapes, counts)

        tx.run(statement("clear_clusters"), keep=[cluster["id"] for cluster in clusters])
        tx.run_batches(statement("clusters"), clusters)
        links, members = [], []
        for branch, cluster in zip(tree, clusters, strict=True):
            links += [{"part": clusters[part]["id"], "whole": cluster["id"]} for part in branch.parts]
            members += [(place, cluster["id"]) for place in branch.members]
        tx.run_batches(statement("cluster_tree"), links)
        for start in range(0, len(members), _SHAPES_A_BATCH):
            progress("Storing shapes", start, len(members))
            rows = [
                {"shape": stored[place]["id"], "cluster": cluster, "embedding": vectors[place].tolist()}
                for place, cluster in members[start : start + _SHAPES_A_BATCH]
            ]
            tx.run(statement("embeddings"), rows=rows)
        tx.run(statement("learned"), cut=options.cut, seed=options.seed)
    return Learned(sum(counts), len(shapes), sum(cluster["leaf"] for cluster in clusters))


def _clusters(tree: list[Branch], stored: list[Row], shapes: list[Shape], counts: list[int]) -> list[Row]:
    """Return each branch's properties. It is named for an affordance that most of its graphlets show."""
    clusters: list[Row] = []
    shown: list[Counter[str]] = []
    for branch in tree:
        parts = [clusters[part] for part in branch.parts]
        size = sum(counts[place] for place in branch.members) + sum(part["size"] for part in parts)
        votes: Counter[str] = sum((shown[part] for part in branch.parts), Counter())
        for use in (use for place in branch.members for use in stored[place]["uses"]):
            votes.update(dict.fromkeys(use["affordances"], use["graphlets"]))
        best = max(sorted(votes), key=votes.__getitem__, default="")
        typical = max(branch.members, key=counts.__getitem__, default=None)
        content = [stored[place]["id"] for place in branch.members] + sorted(part["id"] for part in parts)
        clusters.append(
            {
                "id": f"cluster:{digest(content)}",
                "name": best if 2 * votes[best] > size else None,
                "size": size,
                "leaf": not parts,
                "distance": branch.distance,
                "summary": None if typical is None else shapes[typical].summary,
            }
        )
        shown.append(votes)
    return clusters
