"""Searching videos that are already stored with the patterns that are new, changed or the user's."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import batched

from affkg.errors import AffkgError, InputError, suggestion
from affkg.kg.database.graph import Graph, Row, Transaction, statement
from affkg.progress import Progress, no_progress
from affkg.queries.claims import Claims
from affkg.queries.evidence import find_evidence
from affkg.queries.files import file_error, spelling
from affkg.queries.observed import all_built_in_patterns, replace_affordance
from affkg.queries.patterns import (
    VERB_PREFIX,
    Kind,
    Pattern,
    patterns,
    stamp_name,
    user_patterns,
    verb_patterns,
)
from affkg.queries.steps import replace_verb

LONGEST_SEARCH_S = 60
"""For one pattern in one video."""
_VIDEOS_A_BATCH = 100


@dataclass
class Derived:
    """What `derive` did. An affordance goes by its name, and a verb as `verbs/NAME`."""

    videos: Counter[str] = field(default_factory=Counter)
    """How many videos were searched with each pattern."""
    found: Counter[str] = field(default_factory=Counter)
    """How many entities in them have the affordance, or how many steps the verb."""
    dropped: list[str] = field(default_factory=list)
    """The patterns whose results were taken out of the graph: their files are gone, or that was asked for."""
    problems: list[str] = field(default_factory=list)
    """What is wrong with each of the user's files that could not be used."""


def count_outdated_videos(graph: Graph, kind: Kind = "affordance") -> int:
    """Count the videos that have not been searched with every pattern of one kind as it is now."""
    stamps = [one.stamp for one in (verb_patterns if kind == "verb" else patterns)(graph.workspace).values()]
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
    files found stays, unless its pattern is named in `drop`.
    """
    verbs, affordances = user_patterns(graph.workspace, "verb"), user_patterns(graph.workspace)
    result = Derived(problems=[*verbs.bad.values(), *affordances.bad.values()])
    own = [*verbs.good.values(), *affordances.good.values()]
    wanted = {pattern.key: pattern for pattern in (own if fresh else all_built_in_patterns() + own)}
    if not (wanted or drop):
        return result
    claims = Claims(graph)
    for name in _checked(graph, claims, drop):
        _drop(graph, name, _stamps(graph, None))
        claims.clear(name)
        result.dropped.append(name)
    current = {pattern.stamp for pattern in own}
    claims.set_ours(claims.ours | current)
    stamps, others = _stamps(graph, videos), claims.others
    unusable = {*affordances.bad, *(VERB_PREFIX + name for name in verbs.bad)}

    for stamp in sorted(claims.ours - others) if videos is None else ():
        if (name := stamp_name(stamp)) not in {*wanted, *unusable}:
            _drop(graph, name, (video for video in stamps if stamp in stamps[video]))
            result.dropped += [name] * (name not in result.dropped)

    for pattern in wanted.values():
        due = [video for video in stamps if pattern.stamp not in stamps[video]]
        rivals = {stamp for stamp in others if stamp_name(stamp) == pattern.key}
        free = [video for video in due if rivals.isdisjoint(stamps[video])]
        if len(free) < len(due):
            result.problems.append(_conflict(pattern, len(due) - len(free)))
        for batch in _batches(free):
            progress(f"Searching for {pattern.key}", result.videos[pattern.key], len(free))
            if problem := _search(graph, pattern, batch, result):
                result.problems.append(problem)
                unusable.add(pattern.key)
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
    """Return the keys of the patterns to drop. Raises `InputError` for one that the graph lacks."""
    names = sorted(set(map(spelling, drop)))
    if names:
        known = set(map(stamp_name, claims.others.union(claims.ours, *_stamps(graph, None).values())))
        names = [
            VERB_PREFIX + name if name not in known and VERB_PREFIX + name in known else name
            for name in names
        ]
        for name in (name for name in names if name not in known):
            raise InputError(f"--drop cannot be {name!r}{suggestion(name, known)}: no pattern has that name.")
    return names


def _conflict(pattern: Pattern, videos: int) -> str:
    return (
        f"Cannot use {pattern.path}: another workspace has a different file of that name (videos that it "
        f"searched: {videos}). Rename yours, or replace its results: affkg derive --drop {pattern.key}"
    )


def _batches(videos: Iterable[str]) -> Iterator[list[str]]:
    return map(list, batched(videos, _VIDEOS_A_BATCH, strict=False))


def _drop(graph: Graph, key: str, videos: Iterable[str]) -> None:
    """Take what a pattern found out of these videos."""
    for batch in _batches(videos):
        with graph.writing() as tx:
            _replace(tx, key, batch, [], [])


def _search(graph: Graph, pattern: Pattern, videos: list[str], result: Derived) -> str | None:
    """Replace what a pattern found in some videos, or return what is wrong with it."""
    with graph.writing() as tx:  # from before the read, so that no video is replaced in between
        try:
            rows = graph.reading(partial(find_evidence, pattern, videos), timeout_s=LONGEST_SEARCH_S)
        except AffkgError as error:
            tx.check_open()  # raises if the server, and not the file, is at fault
            return str(file_error(pattern.path, error))
        found = _replace(tx, pattern.key, videos, rows, [pattern.stamp])
    result.videos[pattern.key] += len(videos)
    result.found[pattern.key] += found
    return None


def _replace(tx: Transaction, key: str, videos: list[str], rows: list[Row], stamps: list[str]) -> int:
    """Put a pattern's rows and stamp in the place of its earlier ones, and return how much it found."""
    tx.run(statement("restamp", __package__), videos=videos, key=key, stamps=stamps)
    if key.startswith(VERB_PREFIX):
        return replace_verb(tx, key.removeprefix(VERB_PREFIX), videos, rows)
    return replace_affordance(tx, key, videos, rows)
