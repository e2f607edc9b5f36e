"""Which of a pattern's conditions a thing meets, found by running the pattern's own Cypher up to each."""

import re
from functools import partial
from typing import NamedTuple

from affkg.activity import DOUBTFUL
from affkg.errors import AffkgError
from affkg.kg.database.graph import Graph, Reader
from affkg.kg.steps import LEAST_CONFIDENCE
from affkg.queries import files
from affkg.queries.derive import LONGEST_SEARCH_S
from affkg.queries.evidence import find_evidence, pattern_parameters, versioned
from affkg.queries.histories import read_histories
from affkg.queries.patterns import Pattern

_CONDITION = re.compile(r"(?m)^[^\S\n]*//[^\S\n]*@condition[^\S\n]+(.*\S)")
_ENTITY = re.compile(r"\b(\w+)((?:\.\w+)?) AS entity\b", re.IGNORECASE)


class ConditionResult(NamedTuple):
    """One condition of a pattern, for one thing."""

    text: str
    met: bool | None
    """None if an earlier one has failed."""


def check_conditions(graph: Graph, pattern: Pattern, video: str, entity: str) -> list[ConditionResult]:
    """Return a pattern's conditions in order, with whether the entity meets them. Both are given by id.

    The last is that the evidence is sure enough. Raises `InputError` for a user's file that cannot be run.
    """
    try:
        return graph.reading(partial(_check, pattern, video, entity), timeout_s=LONGEST_SEARCH_S)
    except AffkgError as error:
        if pattern.is_built_in:
            raise
        raise files.file_error(pattern.path, error) from error


def _check(pattern: Pattern, video: str, entity: str, read: Reader) -> list[ConditionResult]:
    marks = list(_CONDITION.finditer(pattern.cypher))
    title = re.match(r"\s*//+\s*([^@\s].*)", pattern.cypher)
    texts = [mark[1] for mark in marks] or [title[1].strip().rstrip(".") if title else "its pattern matches"]
    least = DOUBTFUL if pattern.kind == "affordance" else LEAST_CONFIDENCE
    texts.append(f"the evidence has a confidence of {least} at least")

    rows = [row for row in find_evidence(pattern, [video], read) if row["entity"] == entity]
    if rows:
        episodes = read_histories(read, [video])[video].episodes
        firsts = (row["evidence"] if pattern.kind == "affordance" else row["evidence"][0] for row in rows)
        is_sure = any(
            (row["confidence"] is None or row["confidence"] >= least)
            and (first not in episodes or episodes[first].confidence >= least)
            for row, first in zip(rows, firsts, strict=True)
        )
        passed = len(texts) - (not is_sure)
    else:
        parameters = pattern_parameters(pattern, [video], read)[0] | {"entity": entity}
        cuts = [_cut(pattern, mark.start()) for mark in marks[1:]]
        passed = next((place for place, cut in enumerate(cuts) if not read(cut, parameters)), len(cuts))
    return [
        ConditionResult(text, None if place > passed else place < passed) for place, text in enumerate(texts)
    ]


def _cut(pattern: Pattern, end: int) -> str:
    """Return a statement that has a row if the pattern's text up to `end` has one for `$entity`."""
    start = pattern.cypher[:end]
    returned = _ENTITY.findall(files.without_comments(pattern.cypher))
    variable, key = returned[-1] if returned else ("", "")
    is_bound = variable and re.search(rf"(\(|AS ){variable}\b", files.without_comments(start))
    only = f"WITH * WHERE {variable}{key or '.id'} = $entity" if is_bound else ""
    return versioned(pattern, f"{start}\n{only}\nRETURN 1 AS found LIMIT 1")
