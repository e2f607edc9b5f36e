"""Giving stored objects their categories anew, from the vectors that they were stored with."""

from collections import Counter
from itertools import batched

from affkg.categories import Vocabulary
from affkg.kg.database.graph import Graph, statement
from affkg.progress import Progress

_PAGE = 500


def recategorize(graph: Graph, vocabulary: Vocabulary, progress: Progress) -> Counter[tuple[str | None, ...]]:
    """Choose each object's category from a vocabulary. Return how many went from which category to which."""
    changes: Counter[tuple[str | None, ...]] = Counter()
    with graph.writing() as tx:
        ids = [row["id"] for row in tx.run(statement("embedded_ids", __package__))]
        for number, page in enumerate(batched(ids, _PAGE, strict=False)):
            rows = tx.run(statement("read_embeddings", __package__), ids=list(page))
            found = [{"id": row["id"]} | vocabulary.category(row["embedding"], row["size"]) for row in rows]
            tx.run(statement("set_categories", __package__), rows=found)
            pairs = ((old["category"], new["category"]) for old, new in zip(rows, found, strict=True))
            changes.update(pair for pair in pairs if pair[0] != pair[1])
            progress("Choosing categories", number * _PAGE + len(page), len(ids))
    return changes
