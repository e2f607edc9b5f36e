"""Searching videos that are already stored for affordances whose patterns are new, changed or the user's."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import batched

from affkg.errors import AffkgError, InputError, suggestion
from affkg.kg.database.graph import Graph, statement
from affkg.progress import Progress, no_progress
from affkg.queries.claims import Claims
from affkg.queries.evidence import find_evidence
from affkg.queries.files import file_error, spelling
from affkg.queries.observed import store_affordances
from affkg.queries.patterns import AffordancePattern, built_in_patterns, patterns, stamp_name, user_patterns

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
    """The affordances that were taken out of the graph: their files are gone, or that was asked for."""
    problems: list[str] = field(default_factory=list)
    """What is wrong with each of the user's files that could not be used."""


def count_outdated_videos(graph: Graph) -> int:
    """Count the videos that have not been searched with every pattern as it is now."""
    stamps = sorted(pattern.stamp for pattern in patterns(graph.workspace).values())
    return int(graph.cypher(statement("count_behind", __package__), {"stamps": stamps})[0]["videos"])


def derive(
    graph: Graph,
    videos: Sequence[str] | None = None,
    *,
    fresh: bool = False,
    drop: Sequence[str] = (),
    progress: Progress = no_progress,
) -> Derived:
    """Search the videos with these ids, or all, with each pattern that they have not been searched with.

    `fresh` says that they have just been stored, so that only the user's patterns are left. Patterns run
    in read transactions, and one that fails is reported while the others go on. An interrupted run resumes.

    A search of all videos takes out what this workspace's deleted files found. What another workspace's
    files found stays, unless its affordance is named in `drop`.
    """
    files = user_patterns(graph.workspace)
    result = Derived(problems=list(files.bad.values()))
    wanted = files.good if fresh else built_in_patterns() | files.good
    if not (wanted or drop):
        return result
    claims = Claims(graph)
    for name in _checked(graph, claims, drop):
        _drop(graph, name, _stamps(graph, None))
        claims.clear(name)
        result.dropped.append(name)
    current = {pattern.stamp for pattern in files.good.values()}
    claims.set_ours(claims.ours | current)
    stamps, others, unusable = _stamps(graph, videos), claims.others, set(files.bad)

    for stamp in sorted(claims.ours - others) if videos is None else ():
        if (name := stamp_name(stamp)) not in {*wanted, *unusable}:
            _drop(graph, name, (video for video in stamps if stamp in stamps[video]))
            result.dropped += [name] * (name not in result.dropped)

    for pattern in wanted.values():
        due = [video for video in stamps if pattern.stamp not in stamps[video]]
        rivals = {stamp for stamp in others if stamp_name(stamp) == pattern.name}
        free = [video for video in due if rivals.isdisjoint(stamps[video])]
        if len(free) < len(due):
            result.problems.append(_conflict(pattern, len(due) - len(free)))
        for batch in _batches(free):
            progress(f"Searching for {pattern.name}", result.videos[pattern.name], len(free))
            if problem := _search(graph, pattern, batch, result):
                result.problems.append(problem)
                unusable.add(pattern.name)
                break

    if videos is None:
        claims.set_ours(current | {stamp for stamp in claims.ours if stamp_name(stamp) in unusable})
    return result


def _stamps(graph: Graph, videos: Sequence[str] | None) -> dict[str, set[str]]:
    """Return the stamps of the patterns that each of these videos, or of all, was searched with."""
    rows = graph.cypher(
        statement("all_stamps" if videos is None else "stamps", __package__), {"videos": videos}
    )
    return {row["video"]: set(row["stamps"]) for row in rows}


def _checked(graph: Graph, claims: Claims, drop: Sequence[str]) -> list[str]:
    """Return the names of the affordances to drop. Raises `InputError` for one that the graph lacks."""
    names = sorted(set(map(spelling, drop)))
    if names:
        known = set(map(stamp_name, claims.others.union(claims.ours, *_stamps(graph, None).values())))
        for name in (name for name in names if name not in known):
            raise InputError(f"--drop cannot be {name!r}{suggestion(name, known)}: no pattern has that name.")
    return names


def _conflict(pattern: AffordancePattern, videos: int) -> str:
    return (
        f"Cannot use {pattern.path}: another workspace has a different file of that name (videos that it "
        f"searched: {videos}). Rename yours, or replace its results: affkg derive --drop {pattern.name}"
    )


def _batches(videos: Iterable[str]) -> Iterator[list[str]]:
    return map(list, batched(videos, _VIDEOS_A_BATCH, strict=False))


def _drop(graph: Graph, name: str, videos: Iterable[str]) -> None:
    """Take what was observed of an affordance out of these videos."""
    for batch in _batches(videos):
        with graph.writing() as tx:
            tx.run(statement("restamp", __package__), videos=batch, name=name, stamps=[])
            tx.run(statement("drop_affordance", __package__), name=name)


def _search(graph: Graph, pattern: AffordancePattern, videos: list[str], result: Derived) -> str | None:
    """Replace what a pattern found in some videos, or return what is wrong with it."""
    with graph.writing() as tx:  # from before the read, so that no video is replaced in between
        try:
            rows = graph.reading(partial(find_evidence, pattern, videos), timeout_s=LONGEST_SEARCH_S)
        except AffkgError as error:
            tx.check_open()  # raises if the server, and not the file, is at fault
            return str(file_error(pattern.path, error))
        tx.run(statement("restamp", __package__), videos=videos, name=pattern.name, stamps=[pattern.stamp])
        store_affordances(tx, rows, pattern.name)
        found = tx.run(statement("count_found", __package__), videos=videos, name=pattern.name)[0]["entities"]
        if not found:
            tx.run(statement("drop_affordance", __package__), name=pattern.name)
    result.videos[pattern.name] += len(videos)
    result.found[pattern.name] += found
    return None
