"""`affkg search`: the indexes propose objects, and one score ranks them."""

from collections.abc import Sequence

from affkg.errors import InputError
from affkg.kg.database.graph import Graph, Reader, Row, statement
from affkg.kg.search.words import lucene_query, stems
from affkg.kg.store.identity import look_up
from affkg.kg.wording import is_numbered

LONGEST_TEXT, MOST_RESULTS = 300, 1000
UNRELATED_COSINE, MATCHING_COSINE = 0.06, 0.16
"""Looks score 0 at the first, which SigLIP 2 gives to a picture and words that do not belong together, and 1
at the second, which it gives to a good caption."""
WORD_SCORES = {"name": 2.0, "category": 0.3, "step": 0.6, "video": 0.4}
"""What all of the words add if they are found there; some add their share. A user's name outweighs looks."""
FURTHER_BY_LOOKS = 90
"""So many more are proposed than are asked for: with 25, the index missed a third of the ten nearest."""
_FIELDS = ("name", "category", "verb", "task")


def check_search(text: str, limit: int) -> None:
    """Raise `InputError` for a search that cannot be made."""
    if not stems(text) or len(text) > LONGEST_TEXT or not " ".join(text.split()).isprintable():
        raise InputError(f'Give words to search for, up to {LONGEST_TEXT} characters, such as "red mug".')
    if type(limit) is not int or not 1 <= limit <= MOST_RESULTS:
        raise InputError(f"--limit cannot be {limit!r:.40}. Give a whole number from 1 to {MOST_RESULTS}.")


def has_embeddings(graph: Graph, any_vector: Sequence[float]) -> bool:
    """Tell whether any object can be found by its looks. Those stored by version 0.3.0 cannot."""
    return bool(graph.cypher(statement("any_embedding", __package__), {"vector": any_vector}))


def search(
    read: Reader, text: str, vector: Sequence[float] | None, video: str | None, limit: int
) -> list[Row]:
    """Return the best objects for a text whose SigLIP 2 vector is `vector`. Raises `InputError`."""
    wanted = stems(text)
    proposals = {
        "video": video and look_up(read, video)["id"],
        "vector": vector,
        "by_looks": limit + FURTHER_BY_LOOKS,
        "queries": [] if video else [lucene_query(field, wanted) for field in _FIELDS],
        "by_words": limit,
    }
    scored = [
        (sum(scores.values()), list(scores), row)
        for row in read(statement("candidates", __package__), proposals)
        if (scores := _scores(row, text, wanted))
    ]
    scored.sort(key=lambda one: (-one[0], not one[2]["verbs"], one[2]["id"]))
    best = {row["id"]: (score, matched) for score, matched, row in scored[:limit]}
    rows = read(statement("moments", __package__), {"ids": list(best)})
    return [_result(row, *best[row["id"]], wanted) for row in rows]


def _scores(row: Row, text: str, wanted: set[str]) -> dict[str, float]:
    """Return what speaks for an entity, by where it was found."""
    is_named = not is_numbered(row["name"]) or row["name"] == text
    texts = {"name": row["name"] if is_named else None}
    if row["kind"] == "object":
        texts |= {"category": row["category"], "step": " ".join(row["verbs"]), "video": row["video"]}
    scores = {
        key: WORD_SCORES[key] * len(wanted & stems(found)) / len(wanted) for key, found in texts.items()
    }
    scores["looks"] = ((row["cosine"] or 0) - UNRELATED_COSINE) / (MATCHING_COSINE - UNRELATED_COSINE)
    return {key: score for key, score in scores.items() if score > 0}


def _result(row: Row, score: float, matched: list[str], wanted: set[str]) -> Row:
    """Give the time of the steps that the words name, or else of all its steps, or else of its being seen."""
    steps = [step for step in row["steps"] if wanted & stems(step["verb"])] or row["steps"]
    times = {"start_s": steps[0]["start_s"], "end_s": max(step["end_s"] for step in steps)} if steps else {}
    return {"score": round(score, 3)} | row | times | {"steps": steps, "matched": matched}
