"""Searching videos that are already stored for affordances whose patterns are new, changed or the user's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from affkg.activity import DOUBTFUL
from affkg.errors import AffkgError, InputError
from affkg.kg.database.graph import Graph, Reader, Row, Transaction, statement
from affkg.progress import Progress, silent
from affkg.queries.files import blame, support
from affkg.queries.patterns import Pattern, built_in_patterns, own_patterns, patterns

LONGEST_SEARCH_S = 60
"""For one pattern in one video."""
_VIDEOS_A_BATCH = 100


@dataclass
class Derived:
    """What `derive` did."""

    videos: Counter[str] = field(default_factory=Counter)
    """How many videos were searched for each affordance."""
    found: Counter[str] = field(default_factory=Counter)
    """How many entities in them have it."""
    dropped: list[str] = field(default_factory=list)
    """The affordances that were taken out of the graph, because their files are gone."""
    problems: list[str] = field(default_factory=list)
    """What is wrong with each of the user's files that could not be used."""


def built_in_stamp() -> list[str]:
    """Return the `patterns` of a video that has been searched with affkg's own patterns."""
    return sorted(pattern.stamp for pattern in built_in_patterns().values())


def store_affordances(tx: Transaction, rows: list[Row], name: str | None = None) -> None:
    """Store the rows that patterns returned, but not the doubtful ones. `name` is for rows that have none."""
    tx.run(statement("affords"), rows=rows, name=name, doubtful=DOUBTFUL)


def behind(graph: Graph) -> int:
    """Count the videos that have not been searched with every pattern as it is now."""
    stamps = sorted(pattern.stamp for pattern in patterns(graph.workspace).values())
    return int(graph.cypher(support("count_behind"), {"stamps": stamps})[0]["videos"])


def derive(
    graph: Graph, videos: Sequence[str] | None = None, *, fresh: bool = False, progress: Progress = silent
) -> Derived:
    """Search the videos with these ids, or all, with each pattern that they have not been searched with.

    `fresh` says that they have just been stored, so that only the user's patterns are left. Patterns run
    in read transactions, and one that fails is reported while the others go on. An interrupted run resumes.
    """
    own = own_patterns(graph.workspace)
    done = Derived(problems=list(own.bad.values()))
    wanted = own.good if fresh else built_in_patterns() | own.good
    if not wanted:
        return done
    rows = graph.cypher(support("all_stamps" if videos is None else "stamps"), {"videos": videos})
    stamps = {row["video"]: set(row["stamps"]) for row in rows}
    if videos is None:
        names = {stamp.rpartition(":")[0] for held in stamps.values() for stamp in held}
        done.dropped = sorted(names - {*wanted, *own.bad})
    for name in done.dropped:
        for batch in _batches(list(stamps)):
            with graph.writing() as tx:
                tx.run(support("restamp"), videos=batch, name=name, stamps=[])
                tx.run(support("drop_affordance"), name=name)
    for pattern in wanted.values():
        due = [video for video, held in stamps.items() if pattern.stamp not in held]
        for batch in _batches(due):
            progress(f"Searching for {pattern.name}", done.videos[pattern.name], len(due))
            if problem := _search(graph, pattern, batch, done):
                done.problems.append(problem)
                break
    return done


def _batches(videos: list[str]) -> list[list[str]]:
    return [videos[start : start + _VIDEOS_A_BATCH] for start in range(0, len(videos), _VIDEOS_A_BATCH)]


def _search(graph: Graph, pattern: Pattern, videos: list[str], done: Derived) -> str | None:
    """Replace what a pattern found in some videos, or return what is wrong with it."""
    with graph.writing() as tx:  # from before the read, so that no video is replaced in between
        try:
            rows = graph.reading(partial(_evidence, pattern, videos), timeout_s=LONGEST_SEARCH_S)
        except AffkgError as error:
            tx.run("RETURN 1")  # raises if the server, and not the file, is at fault
            return str(blame(pattern.path, error))
        tx.run(support("restamp"), videos=videos, name=pattern.name, stamps=[pattern.stamp])
        store_affordances(tx, rows, pattern.name)
        found = tx.run(support("count_found"), videos=videos, name=pattern.name)[0]["entities"]
        if not found:
            tx.run(support("drop_affordance"), name=pattern.name)
    done.videos[pattern.name] += len(videos)
    done.found[pattern.name] += found
    return None


def _evidence(pattern: Pattern, videos: list[str], read: Reader) -> list[Row]:
    if pattern.needs:
        videos = [row["video"] for row in read(support("having"), {"videos": videos, "needs": pattern.needs})]
    rows = [
        {
            "video": video,
            "entity": _id(row, "entity"),
            "evidence": _id(row, "evidence"),
            "confidence": _confidence(row),
        }
        for video in videos
        for row in read(pattern.cypher, {"video": video})
    ]
    for stray in read(support("stray_evidence"), {"rows": rows}):
        raise InputError(
            f"Its {stray['column']} {stray['id']!r:.80} is not the id of {stray['wanted']} of the video "
            f"{stray['video']}. Return ids of what belongs to $video."
        )
    return rows


def _confidence(row: Row) -> float | None:
    value = row.get("confidence")
    if value is None:
        return None
    if type(value) not in (int, float) or not 0 <= value <= 1:
        raise InputError(
            f"A row's confidence is {value!r:.60}. Return a number from 0 to 1, or leave the column out."
        )
    return float(value)


def _id(row: Row, column: str) -> str:
    value = row.get(column)
    value = value.get("id") if isinstance(value, dict) else value  # a whole node will do
    if not isinstance(value, str):
        raise InputError(
            f"A row has no id as its {column}. End with `RETURN thing.id AS entity, episode.id AS evidence`."
        )
    return value
